/* Features from searching the code for the words of the failing tests, as a person would. A word counts the
 * more, the fewer of the suspects have it. */
#include <math.h>
#include <string.h>

#include "rank/features/features.h"
#include "rank/features/naming.h"
#include "rank/features/stems.h"
#include "rank/features/test_bodies.h"

enum { FAILURES_READ = 64, LINES_ABOVE = 2, MOST_ROUTINE_LINES = 400 };

typedef enum { TITLE, BODY, MESSAGE, PARTS } Part;

typedef struct {
    uint64_t tests[PARTS]; /* the failing tests that have it in each part */
    uint32_t documents;    /* that have it */
    uint32_t last_document;
} Term;

/* Documents are lines or routines. Of their words only those of the failing tests are kept. */
typedef struct {
    GHashTable *terms; /* Stem -> Term */
    GPtrArray *found;  /* the Terms of each document in turn */
    GArray *ends;      /* uint32_t: where each document's end */
    bool known[PARTS];
} Search;

static void add_query(Search *search, GArray *words, Part part, size_t test) {
    for (guint i = 0; i < words->len; i++) {
        void *key = GUINT_TO_POINTER(g_array_index(words, Stem, i));
        if (!g_hash_table_contains(search->terms, key)) {
            g_hash_table_insert(search->terms, key, g_new0(Term, 1));
        }
        ((Term *)g_hash_table_lookup(search->terms, key))->tests[part] |= UINT64_C(1) << test;
        search->known[part] = true;
    }
    g_array_unref(words);
}

static void add_words(Search *search, const char *text) {
    g_autoptr(GArray) words = stems_of(text ? text : "", -1);
    for (guint i = 0; i < words->len; i++) {
        Term *term = g_hash_table_lookup(search->terms, GUINT_TO_POINTER(g_array_index(words, Stem, i)));
        if (term && term->last_document != search->ends->len + 1) {
            term->last_document = search->ends->len + 1;
            term->documents++;
            g_ptr_array_add(search->found, term);
        }
    }
}

static void add_routine_words(Search *search, const RankerFeatures *features, uint32_t element) {
    const Evidence *evidence = features->analysis->evidence;
    const Position *positions = features->analysis->layout->positions;
    uint32_t first = element;
    while (positions[first].previous != NO_INDEX) {
        first = positions[first].previous;
    }
    while (positions[element].next != NO_INDEX) {
        element = positions[element].next;
    }
    Element place = evidence->spectrum->elements[first];
    uint32_t last_line = MIN(evidence->spectrum->elements[element].line, place.line + MOST_ROUTINE_LINES);
    add_words(search, place.function);
    for (place.line -= MIN(place.line, LINES_ABOVE); place.line <= last_line; place.line++) {
        add_words(search, sources_line(evidence->sources, &place));
    }
}

/* Makes a document of each row, or of each routine. Returns the document of each row. */
static uint32_t *index_documents(Search *search, const RankerFeatures *features, bool by_routine) {
    const Evidence *evidence = features->analysis->evidence;
    const Position *positions = features->analysis->layout->positions;
    uint32_t *documents = g_new(uint32_t, features->count);
    for (uint32_t row = 0; row < features->count; row++) {
        uint32_t element = features->elements[row];
        if (!by_routine) {
            add_words(search, sources_line(evidence->sources, &evidence->spectrum->elements[element]));
            g_array_append_val(search->ends, search->found->len);
        } else if (row == 0 || positions[element].routine != positions[features->elements[row - 1]].routine) {
            add_routine_words(search, features, element);
            g_array_append_val(search->ends, search->found->len);
        }
        documents[row] = search->ends->len - 1;
    }
    return documents;
}

static float relevance(const Search *search, uint32_t document, Part part, uint64_t tests) {
    float sum = 0;
    for (uint32_t i = document ? g_array_index(search->ends, uint32_t, document - 1) : 0;
         i < g_array_index(search->ends, uint32_t, document); i++) {
        const Term *term = search->found->pdata[i];
        float rarity = logf((float)search->ends->len / (float)term->documents);
        sum += rarity * rarity * (float)__builtin_popcountll(term->tests[part] & tests);
    }
    return sum / (float)MAX(__builtin_popcountll(tests), 1);
}

static void add_search(RankerFeatures *self, const SyntaxNode *const *bodies, size_t test_count,
                       bool by_routine) {
    static const char *const names[PARTS] = {"title", "body", "message"};
    const Analysis *analysis = self->analysis;
    g_autoptr(GHashTable) terms = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(uint32_t));
    Search search = {terms, found, ends};
    for (size_t i = 0; i < test_count; i++) {
        const Test *test = &analysis->evidence->spectrum->tests[analysis->columns->failing[i]];
        add_query(&search, title_words(test->name), TITLE, i);
        add_query(&search,
                  bodies[i] ? stems_of(bodies[i]->text, bodies[i]->end - bodies[i]->start) : stems_of("", 0),
                  BODY, i);
        add_query(&search, stems_of(test->message ? test->message : "", -1), MESSAGE, i);
    }
    g_autofree uint32_t *documents = index_documents(&search, self, by_routine);
    for (Part part = 0; part < PARTS; part++) {
        float *column = feature_add_derived(self, names[part], by_routine ? "_routine" : "_line");
        float best = 1e-6F;
        for (uint32_t row = 0; found->len && search.known[part] && row < self->count; row++) {
            uint64_t tests = columns_element(analysis->columns, self->elements[row])[0];
            best = fmaxf(best, column[row] = relevance(&search, documents[row], part, tests));
        }
        for (uint32_t row = 0; row < self->count; row++) {
            column[row] /= best;
        }
    }
}

/* A function may be passed on, or be a property, so any use of its name counts. */
static bool mentions(const SyntaxNode *body, const char *name) {
    NODE_EACH (node, body) {
        if (node_has(node, TAG_CALLEE | TAG_MEMBER | TAG_VARIABLE) && node_spells(node, name)) {
            return true;
        }
    }
    return false;
}

static void add_direct_calls(RankerFeatures *self, const SyntaxNode *const *bodies, size_t test_count) {
    const Element *elements = self->analysis->evidence->spectrum->elements;
    float *called = feature_add(self, "body_calls", NAN);
    for (uint32_t row = 0; row < self->count; row++) {
        const char *function = elements[self->elements[row]].function;
        if (row && function == elements[self->elements[row - 1]].function) {
            called[row] = called[row - 1];
            continue;
        }
        g_autofree char *bare = bare_function(function);
        for (size_t i = 0; i < test_count; i++) {
            called[row] = bodies[i] ? fmaxf(called[row], mentions(bodies[i], bare)) : called[row];
        }
    }
}

void add_text_features(RankerFeatures *self) {
    const Evidence *evidence = self->analysis->evidence;
    const Columns *columns = self->analysis->columns;
    size_t count = MIN(columns->failing_count, FAILURES_READ);
    const SyntaxNode *bodies[FAILURES_READ] = {0};
    for (size_t i = 0; self->with_source && i < count; i++) {
        bodies[i] = test_body(&evidence->spectrum->tests[columns->failing[i]], evidence->sources, NULL);
    }
    add_search(self, bodies, count, false);
    add_search(self, bodies, count, true);
    add_direct_calls(self, bodies, count);
}
