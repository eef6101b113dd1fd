/* Runs a script on a balanced tree of numbers. Each line is a command and a number. */
#include "avl.h"
#include "driver.h"

static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

static int *copy(int number) {
    return memcpy(malloc(sizeof number), &number, sizeof number);
}

static int value(const avl_node_t *node) {
    return node ? *(const int *)node->item : -1;
}

static void show(const avl_node_t *node) {
    if (node) {
        printf("(");
        show(node->left);
        printf(" %d ", value(node));
        show(node->right);
        printf(")");
    }
}

static void obey(avl_tree_t *tree, const char *command, int number) {
    avl_node_t *node = NULL;
    if (is(command, "insert")) {
        printf("%d", value(avl_insert(tree, copy(number))));
    } else if (is(command, "delete")) {
        avl_delete(tree, &number);
    } else if (is(command, "append") || is(command, "prepend")) {
        bool last = is(command, "append");
        node = malloc(sizeof *node);
        avl_init_node(node, copy(last ? value(tree->tail) + 1 : value(tree->head) - 1));
        printf("%d", value((last ? avl_insert_before : avl_insert_after)(tree, NULL, node)));
    } else if (is(command, "repeat") || is(command, "precede")) {
        node = avl_init_node(malloc(sizeof *node), copy(number));
        avl_node_t *equal = avl_search(tree, &number);
        if (equal) {
            (is(command, "repeat") ? avl_insert_after : avl_insert_before)(tree, equal, node);
        }
    } else if (is(command, "move") && (node = avl_search(tree, &number))) {
        avl_fixup_node(tree, memcpy(malloc(sizeof *node), node, sizeof *node));
        memset(node, 0, sizeof *node);
    } else if (is(command, "find")) {
        printf("%d", value(avl_search(tree, &number)));
    } else if (is(command, "near")) {
        int side = avl_search_closest(tree, &number, &node);
        printf("%d %d", side, value(node));
    } else if (is(command, "at")) {
        printf("%d", value(avl_at(tree, number)));
    } else if (is(command, "index") && (node = avl_search(tree, &number))) {
        printf("%u", avl_index(node));
    } else if (is(command, "count")) {
        printf("%u", avl_count(tree));
    } else if (is(command, "list")) {
        for (node = tree->head; node && number-- > 0; node = node->next) {
            printf("%d ", value(node));
        }
    } else if (is(command, "reverse")) {
        for (node = tree->tail; node && number-- > 0; node = node->prev) {
            printf("%d ", value(node));
        }
    } else if (is(command, "show")) {
        show(tree->top);
    } else if (is(command, "clear")) {
        avl_free_nodes(tree);
    }
    printf("\n");
}

int drive(int count, char **words) {
    avl_tree_t *tree = avl_alloc_tree(compare, option(words, "owning", 0) ? free : NULL);
    char command[16];
    for (int number; scanf("%15s %d", command, &number) == 2;) {
        obey(tree, command, number);
    }
    if (option(words, "free", 0)) {
        avl_free_tree(tree);
    }
    return 0;
}
