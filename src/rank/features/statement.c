/* Features from a line's syntax: what kind of statement it is, and how much there is in it to get wrong.
 *
 * Parsing is the slowest part of ranking, so only the files that hold nearly all of the belief are parsed.
 * The lines of the others have these features unknown. */
#include <math.h>
#include <stdlib.h>

#include "rank/features/features.h"
#include "source/syntax/outline.h"

typedef enum {
    DECIDES,
    LOOPS,
    RETURNS,
    THROWS,
    DECLARES,
    ASSIGNS,
    COMPARES,
    COMPUTES,
    CONNECTS,
    NUMBERS,
    CALLS,
    INDEXES,
    STRINGS,
    NAMES,
    TRAITS
} Trait;

static const char *const trait_names[TRAITS] = {"decides", "loops",    "returns",  "throws",   "declares",
                                                "assigns", "compares", "computes", "connects", "numbers",
                                                "calls",   "indexes",  "strings",  "names"};

static const struct {
    SyntaxTags tags;
    Trait trait;
} tagged[] = {
    {TAG_BRANCH, DECIDES},
    {TAG_LOOP, LOOPS},
    {TAG_RETURN, RETURNS},
    {TAG_THROW, THROWS},
    {TAG_NAME | TAG_IMPORT, DECLARES},
    {TAG_ASSIGNMENT, ASSIGNS},
    {TAG_NUMBER | TAG_BOOLEAN, NUMBERS},
    {TAG_CALLEE, CALLS},
    {TAG_INDEX, INDEXES},
    {TAG_STRING, STRINGS},
};

/* TRAITS where the node is no operator. */
static Trait operator_trait(const SyntaxNode *node) {
    static const char *const comparisons[] = {
        "==", "!=", "===", "!==", "<", ">", "<=", ">=", "is", "is not", "in", "not in", "instanceof", NULL};
    static const char *const connectives[] = {"&&", "||", "??", "!", "and", "or", "not", NULL};
    if (node->is_named || !node_has(node_parent(node), TAG_BINARY | TAG_UNARY)) {
        return TRAITS;
    }
    return g_strv_contains(comparisons, node->kind)   ? COMPARES
           : g_strv_contains(connectives, node->kind) ? CONNECTS
                                                      : COMPUTES;
}

enum { NAME_BUCKETS = 1 << 14, MAX_NAMES = 12 };

typedef struct {
    float traits[TRAITS + 1];
    float tokens;
    uint16_t names[MAX_NAMES]; /* the hashes of the variables and functions that it mentions */
    uint8_t name_count;
    uint8_t assigned; /* one more than the place in `names` of what it assigns to, or 0 */
} Statement;

static void note_name(Statement *statement, const char *at, size_t length) {
    uint16_t hash = 0;
    for (size_t i = 0; i < length; i++) {
        hash = (uint16_t)((hash * 31 + (unsigned char)at[i]) % NAME_BUCKETS);
    }
    for (uint8_t i = 0; i < statement->name_count; i++) {
        if (statement->names[i] == hash) {
            return;
        }
    }
    if (statement->name_count < MAX_NAMES) {
        statement->names[statement->name_count++] = hash;
    }
}

static Statement read_statement(NodeRange line) {
    Statement statement = {0};
    const SyntaxTags whole_tokens = TAG_STRING | TAG_COMMENT;
    for (const SyntaxNode *node = line.first; node < line.end;
         node += node_has(node, whole_tokens) ? node->size : 1) {
        for (size_t i = 0; i < G_N_ELEMENTS(tagged); i++) {
            statement.traits[tagged[i].trait] += node_has(node, tagged[i].tags);
        }
        statement.traits[operator_trait(node)]++;
        statement.tokens += !node->is_extra && (node->size == 1 || node_has(node, TAG_STRING));
        if (node->size == 1 &&
            node_has(node, TAG_VARIABLE | TAG_MEMBER | TAG_CALLEE | TAG_NAME | TAG_LABEL)) {
            note_name(&statement, node->text, node->end - node->start);
            statement.traits[NAMES] += !node_has(node, TAG_CALLEE);
            bool is_written = node_has(node, TAG_WRITE) ||
                              (node_has(node_parent(node), TAG_WRITE) && node_has(node, TAG_MEMBER)) ||
                              (node_has(node - 1, TAG_WRITE) && node_has(node - 1, TAG_INDEX));
            statement.assigned =
                is_written && !statement.assigned ? statement.name_count : statement.assigned;
        }
    }
    return statement;
}

/* Files are parsed, the most suspect first, until they hold this share of the belief or have this many bytes.
 * Two cores parse that much in about 30 ms. */
#define BELIEF_PARSED 0.99
enum { MOST_BYTES_PARSED = 256 << 10 };

typedef struct {
    const char *name;
    double belief;
    uint32_t index;
} SuspectFile;

static int compare_files(const void *left, const void *right) {
    const SuspectFile *a = left, *b = right;
    return a->belief != b->belief ? (a->belief < b->belief) - (a->belief > b->belief)
                                  : (int)a->index - (int)b->index;
}

/* Returns the tree of each file of the layout, or NULL for it. */
static const SyntaxTree **parse_suspect_files(const RankerFeatures *self) {
    const Evidence *evidence = self->analysis->evidence;
    const Layout *layout = self->analysis->layout;
    const float *belief = feature_column(self, FEATURE_BELIEF);
    g_autofree SuspectFile *files = g_new0(SuspectFile, layout->file_count);
    double total = 0;
    for (uint32_t row = 0; row < self->count; row++) {
        uint32_t index = layout->positions[self->elements[row]].file;
        files[index] = (SuspectFile){evidence->spectrum->elements[self->elements[row]].file,
                                     files[index].belief + belief[row], index};
        total += belief[row];
    }
    qsort(files, layout->file_count, sizeof *files, compare_files);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    double left = BELIEF_PARSED * total;
    for (size_t bytes = 0; names->len < layout->file_count && files[names->len].name && left > 0 &&
                           bytes < MOST_BYTES_PARSED;) {
        const SuspectFile *file = &files[names->len];
        const SourceText *text = sources_file(evidence->sources, file->name);
        bytes += text ? text->size : 0;
        left -= file->belief;
        g_ptr_array_add(names, (char *)file->name);
    }
    sources_parse(evidence->sources, names);
    const SyntaxTree **trees = g_new0(const SyntaxTree *, layout->file_count);
    for (guint i = 0; i < names->len; i++) {
        trees[files[i].index] = sources_tree(evidence->sources, files[i].name);
    }
    return trees;
}

/* Shared names stand in for data flow: how much is believed of the other lines that mention what this one
 * does. */
static void add_shared_names(RankerFeatures *self, const Statement *statements) {
    const float *belief = feature_column(self, FEATURE_BELIEF);
    g_autofree double *beliefs = g_new0(double, NAME_BUCKETS);
    g_autofree float *mentions = g_new0(float, NAME_BUCKETS);
    for (uint32_t row = 0; row < self->count; row++) {
        for (uint8_t i = 0; i < statements[row].name_count; i++) {
            beliefs[statements[row].names[i]] += belief[row];
            mentions[statements[row].names[i]]++;
        }
    }
    float *mentioned = feature_add(self, "belief_in_names", NAN);
    float *assigned = feature_add(self, "belief_in_assigned", NAN);
    for (uint32_t row = 0; row < self->count; row++) {
        for (uint8_t i = 0; i < statements[row].name_count; i++) {
            uint16_t name = statements[row].names[i];
            float others = (float)(beliefs[name] - belief[row]) / mentions[name] / belief[row];
            mentioned[row] = fmaxf(mentioned[row], others);
            assigned[row] = i + 1 == statements[row].assigned ? others : assigned[row];
        }
    }
}

void add_statement_features(RankerFeatures *self) {
    const Evidence *evidence = self->analysis->evidence;
    float *columns[TRAITS];
    for (Trait trait = 0; trait < TRAITS; trait++) {
        columns[trait] = feature_add(self, trait_names[trait], NAN);
    }
    float *length = feature_add(self, "tokens", NAN);
    float *indented = feature_add(self, "indented", NAN);
    g_autofree Statement *statements = g_new0(Statement, self->count);
    g_autofree const SyntaxTree **trees = self->with_source ? parse_suspect_files(self) : NULL;
    for (uint32_t row = 0; trees && row < self->count; row++) {
        const Element *element = &evidence->spectrum->elements[self->elements[row]];
        const SyntaxTree *tree = trees[self->analysis->layout->positions[self->elements[row]].file];
        const char *text = tree ? sources_line(evidence->sources, element) : NULL;
        if (!text) {
            continue;
        }
        statements[row] = read_statement(syntax_line(tree, element->line));
        indented[row] = g_ascii_isspace(*text);
        length[row] = statements[row].tokens;
        for (Trait trait = 0; trait < TRAITS; trait++) {
            columns[trait][row] = statements[row].traits[trait];
        }
    }
    add_shared_names(self, statements);
}
