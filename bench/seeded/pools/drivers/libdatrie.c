/* Runs a script on a double-array trie. Each line is a command and a key. */
#include "datrie/trie.h"
#include "driver.h"

enum { LONGEST = 64 };

static Bool print(const AlphaChar *key, TrieData data, void *left) {
    for (int i = 0; i < alpha_char_strlen(key); i++) {
        putchar((int)key[i]);
    }
    printf("=%d ", data);
    return !left || --*(int *)left > 0;
}

static void explore(const Trie *trie, const char *command, const AlphaChar *key) {
    TrieState *state = trie_root(trie);
    while (*key && trie_state_walk(state, *key)) {
        key++;
    }
    printf("%d left ", alpha_char_strlen(key));
    if (is(command, "complete")) {
        TrieIterator *iterator = trie_iterator_new(state);
        while (trie_iterator_next(iterator)) {
            print(trie_iterator_get_key(iterator), trie_iterator_get_data(iterator), NULL);
        }
        trie_iterator_free(iterator);
    } else if (is(command, "next")) {
        AlphaChar next[LONGEST] = {0};
        print(next, trie_state_walkable_chars(state, next, LONGEST - 1), NULL);
    } else {
        TrieState *other = trie_state_clone(state);
        trie_state_rewind(state);
        printf("%d %d %d %d", trie_state_is_terminal(other), trie_state_is_single(other),
               trie_state_get_data(other), trie_state_is_walkable(state, 'a'));
        trie_state_free(other);
    }
    trie_state_free(state);
}

/* Writes the trie to memory and reads it back. */
static Trie *reload(Trie *trie, bool as_stream) {
    char *bytes = NULL;
    size_t size = 0;
    if (as_stream) {
        FILE *stream = open_memstream(&bytes, &size);
        printf("%d ", trie_fwrite(trie, stream));
        fclose(stream);
    } else {
        size = trie_get_serialized_size(trie);
        bytes = calloc(size, 1);
        trie_serialize(trie, (uint8 *)bytes);
    }
    printf("%zu %d", size, trie_is_dirty(trie));
    trie_free(trie);
    return trie_fread(fmemopen(bytes, size, "r"));
}

int drive(int count, char **words) {
    AlphaMap *alphabet = alpha_map_new();
    for (int i = 1; i < count; i++) {
        alpha_map_add_range(alphabet, words[i][0], words[i][2]);
    }
    Trie *trie = trie_new(alphabet);
    char command[16], text[LONGEST];
    for (int line = 1; trie && scanf("%15s %63s", command, text) == 2; line++) {
        AlphaChar key[LONGEST] = {0};
        for (int i = 0; text[i] && text[i] != '.'; i++) {
            key[i] = (unsigned char)text[i];
        }
        TrieData data = 0;
        if (is(command, "store")) {
            printf("%d", trie_store(trie, key, line));
        } else if (is(command, "add")) {
            printf("%d", trie_store_if_absent(trie, key, line));
        } else if (is(command, "delete")) {
            printf("%d", trie_delete(trie, key));
        } else if (is(command, "find")) {
            printf("%d", trie_retrieve(trie, key, &data) ? data : -1);
        } else if (is(command, "list")) {
            int left = 3;
            printf("%d", trie_enumerate(trie, print, *key ? &left : NULL));
        } else if (is(command, "save") || is(command, "serialize")) {
            trie = reload(trie, is(command, "save"));
        } else {
            explore(trie, command, key);
        }
        printf("\n");
    }
    return !trie;
}
