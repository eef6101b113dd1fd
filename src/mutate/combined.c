/* Each mutation has a host: the piece of code around it that is copied and changed. The copies of one host
 * become the branches of a choice, each on lines of its own, with the original as the last:
 *
 *     {                                         (
 *     if (faultline_mutant() == 7) { a -= b; }      faultline_mutant() == 9 ? (i <= n) :
 *     else { a += b; } }                            (i < n))
 *
 * A host is a statement that holds no other and declares nothing, or else a condition or the value of a
 * declared variable. A mutation that only adds statements has an empty host. */
#include "mutate/combined.h"

#include <stdlib.h>
#include <string.h>

#include "base/strings.h"
#include "mutate/site.h"

/* The file may define feature macros before its includes, so getenv is declared under another name. */
static const char c_chooser[] =
    "#ifndef FAULTLINE_CHOOSER\n"
    "#define FAULTLINE_CHOOSER\n"
    "extern char *faultline_getenv(const char *) __asm__(\"getenv\");\n"
    "static __inline__ __attribute__((unused)) int faultline_mutant(void) {\n"
    "    static int chosen = -1;\n"
    "    if (chosen < 0) {\n"
    "        const char *digit = faultline_getenv(\"" MUTANT_VARIABLE "\");\n"
    "        int number = 0;\n"
    "        for (; digit && *digit; digit++) { number = number * 10 + *digit - '0'; }\n"
    "        chosen = number;\n"
    "    }\n"
    "    return chosen;\n"
    "}\n"
    "#endif\n";

static const char java_chooser[] =
    "\nfinal class $ { static final int NUMBER = Integer.parseInt(System.getProperty(\"" MUTANT_VARIABLE
    "\", "
    "System.getenv(\"" MUTANT_VARIABLE "\") == null ? \"0\" : System.getenv(\"" MUTANT_VARIABLE "\"))); }\n";

typedef struct {
    enum { HOST_NONE, HOST_STATEMENT, HOST_CONDITION, HOST_VALUE } form;
    uint32_t start, end;
} Host;

static const SyntaxNode *innermost_around(const SyntaxNode *node, uint32_t start, uint32_t end) {
    for (const SyntaxNode *child = node + 1; node_contains(node, child);) {
        bool is_around = child->start <= start && end <= child->end;
        node = is_around ? child : node;
        child += is_around ? 1 : child->size;
    }
    return node;
}

/* A choice between objects of C++ may copy them, and one between lists or texts does not initialise an array.
 */
static bool is_plain_value(const SyntaxNode *node, const SyntaxNode *declaration, SyntaxLanguage language) {
    const SyntaxNode *declarator = node_parent(node);
    if (!g_str_equal(node->field, "value") || node_parent(declarator) != declaration || *node->text == '{' ||
        node_has(node, TAG_ARGUMENTS | TAG_FUNCTION) ||
        node_child_of_kind(declaration, "storage_class_specifier")) {
        return false;
    }
    TypeSort sort = declared_sort(node_find(declarator, TAG_VARIABLE));
    const SyntaxNode *name = node_field(declarator, "declarator");
    return language == SYNTAX_JAVA ||
           (!node_is(name, "array_declarator") && !node_is(name, "reference_declarator") &&
            (language == SYNTAX_C || (sort != SORT_OBJECT && sort != SORT_UNKNOWN)));
}

static bool is_constant_function(const SyntaxNode *function) {
    NODE_EACH_CHILD (child, function) {
        if (node_spells(child, "constexpr") || node_spells(child, "consteval")) {
            return true;
        }
    }
    return false;
}

static Host host_of(const Mutation *mutation, const SyntaxTree *tree) {
    const SyntaxNode *node = innermost_around(tree->root, mutation->start, mutation->end);
    const SyntaxNode *function = node_enclosing(node, TAG_FUNCTION);
    if (!function || is_constant_function(function)) {
        return (Host){HOST_NONE};
    }
    if (mutation->start == mutation->end) {
        return (Host){HOST_STATEMENT, mutation->start, mutation->end};
    }
    const SyntaxNode *statement = node_has(node, TAG_STATEMENT) ? node : node_enclosing(node, TAG_STATEMENT);
    if (!statement || node_is(statement, "explicit_constructor_invocation")) {
        return (Host){HOST_NONE};
    }
    if (statement_is_simple(statement) && !node_has(statement, TAG_DECLARATION)) {
        return (Host){HOST_STATEMENT, statement->start, statement->end};
    }
    Host host = {HOST_NONE};
    for (; node != statement; node = node_parent(node)) {
        if (node_has(node, TAG_CONDITION) && !node_has(node, TAG_DECLARATION)) {
            host = (Host){HOST_CONDITION, node->start, node->end};
        } else if (node_has(statement, TAG_DECLARATION) && is_plain_value(node, statement, tree->language)) {
            host = (Host){HOST_VALUE, node->start, node->end};
        }
    }
    return host;
}

bool mutation_can_combine(const Mutation *self, const SyntaxTree *tree) {
    bool is_compiled =
        tree->language == SYNTAX_C || tree->language == SYNTAX_CPP || tree->language == SYNTAX_JAVA;
    return is_compiled && host_of(self, tree).form != HOST_NONE;
}

typedef struct {
    const SyntaxTree *tree;
    const char *chosen; /* the expression that gives the mutant's number */
    GString *text;
    size_t counted; /* the bytes whose lines are counted in `line` */
    uint32_t line;
} Writer;

static uint32_t current_line(Writer *self) {
    for (; self->counted < self->text->len; self->counted++) {
        self->line += self->text->str[self->counted] == '\n';
    }
    return self->line;
}

static void copy(Writer *self, uint32_t start, uint32_t end) {
    g_string_append_len(self->text, self->tree->text + start, end - start);
}

static void write_choice(Writer *self, Host host, CombinedMutant *mutants, unsigned count) {
    bool is_statement = host.form == HOST_STATEMENT;
    const char *open = is_statement ? "{ " : host.form == HOST_CONDITION ? "!!(" : "(";
    g_string_append(self->text, is_statement ? "{" : "(");
    for (unsigned i = 0; i < count; i++) {
        const Mutation *mutation = mutants[i].mutation;
        g_string_append_printf(self->text, is_statement ? "\nif (%s == %u) %s" : "\n%s == %u ? %s",
                               self->chosen, mutants[i].number, open);
        mutants[i].first_line = current_line(self);
        copy(self, host.start, mutation->start);
        g_string_append(self->text, mutation->text);
        copy(self, mutation->end, host.end);
        g_string_append(self->text, is_statement ? " } else" : ") :");
        mutants[i].last_line = current_line(self);
    }
    g_string_append_printf(self->text, "\n%s", open);
    uint32_t first_line = current_line(self);
    copy(self, host.start, host.end);
    g_string_append(self->text, is_statement ? " } }" : "))");
    for (unsigned i = 0; i < count; i++) {
        mutants[i].first_shared_line = first_line;
        mutants[i].last_shared_line = current_line(self);
    }
}

static int compare_hosts(const void *left, const void *right, void *tree) {
    Host a = host_of(((const CombinedMutant *)left)->mutation, tree);
    Host b = host_of(((const CombinedMutant *)right)->mutation, tree);
    return a.start != b.start ? (int)a.start - (int)b.start : (int)a.end - (int)b.end;
}

GString *mutations_combine(const SyntaxTree *tree, CombinedMutant *mutants, unsigned count) {
    bool is_java = tree->language == SYNTAX_JAVA;
    /* Several files of one package may be mutated at once, and each needs a class of its own. */
    g_autofree char *class = g_strdup_printf("FaultlineMutant%x", g_str_hash(tree->text));
    g_autofree char *field = g_strconcat(class, ".NUMBER", NULL);
    Writer writer = {tree, is_java ? field : "faultline_mutant()", g_string_new(is_java ? "" : c_chooser),
                     .line = 1};
    qsort_r(mutants, count, sizeof *mutants, compare_hosts, (void *)tree);
    uint32_t written = (uint32_t)bom_length(tree->text, tree->length);
    for (unsigned first = 0, end = 0; first < count; first = end) {
        for (; end < count && compare_hosts(&mutants[first], &mutants[end], (void *)tree) == 0; end++) {
            mutants[end] = (CombinedMutant){mutants[end].mutation, mutants[end].number};
        }
        Host host = host_of(mutants[first].mutation, tree);
        g_assert(host.form != HOST_NONE);
        if (host.start >= written) {
            copy(&writer, written, host.start);
            write_choice(&writer, host, mutants + first, end - first);
            written = host.end;
        }
    }
    copy(&writer, written, tree->length);
    g_autofree char *ending = dialect_fill(is_java ? java_chooser : "", class);
    return g_string_append(writer.text, ending);
}
