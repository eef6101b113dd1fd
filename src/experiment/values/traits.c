/* Derives the traits of a place. They are the categories that rules/categories proposes for a test's
 * parameters: kinds, signs, emptiness, relations, characters and sizes. Here they are evaluated directly and
 * not as SQL, since there are hundreds of places, and a test has many values at each. */
#include "experiment/values/traits.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"

enum {
    MOST_COMPARED = 6,   /* values of one visit, in pairs */
    MOST_THRESHOLDS = 18 /* of the tests with the largest values: a few more than can fail */
};

typedef struct {
    GArray *traits;
    GHashTable *indexes; /* from the hash of a trait to one more than its index */
    TestMask test;       /* the one in hand */
} Deriver;

static void note(Deriver *self, Trait trait, uint64_t detail) {
    uint64_t names =
        (uint64_t)g_str_hash(trait.value->name) << 32 | (trait.other ? g_str_hash(trait.other->name) : 0);
    void *key = GSIZE_TO_POINTER(random_mix(random_mix(names) + detail * TRAIT_KINDS + trait.kind));
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(self->indexes, key));
    if (!index) {
        index = g_array_append_val(self->traits, trait)->len;
        g_hash_table_insert(self->indexes, key, GUINT_TO_POINTER(index));
    }
    g_array_index(self->traits, Trait, index - 1).tests |= self->test;
}

static void note_if(Deriver *self, bool holds, TraitKind kind, const SeenValue *value) {
    if (holds) {
        note(self, (Trait){kind, value}, 0);
    }
}

static bool is_number(const SeenValue *value) {
    return value->kind == VALUE_INTEGER || value->kind == VALUE_REAL;
}

static bool is_text(const SeenValue *value) {
    return value->kind == VALUE_STRING || value->kind == VALUE_BYTES;
}

static bool has_length(const SeenValue *value) {
    return is_text(value) || value->kind == VALUE_COLLECTION;
}

static bool is_sign(char character) {
    return character && !(character & 0x80) && !g_ascii_isalnum(character);
}

static void derive_from_text(Deriver *self, const SeenValue *value) {
    bool has[256] = {false};
    const char *at = value->text;
    for (; *at; at++) {
        unsigned char class = *at & 0x80             ? 0x80
                              : g_ascii_isupper(*at) ? 'A'
                              : g_ascii_isdigit(*at) ? '0'
                                                     : *at;
        if (!has[class]) {
            has[class] = true;
            note_if(self, class == 0x80, TRAIT_NON_ASCII, value);
            note_if(self, class == 'A', TRAIT_CAPITAL, value);
            note_if(self, class == '0', TRAIT_DIGIT, value);
            if (is_sign(*at)) {
                note(self, (Trait){TRAIT_HAS, value, .character = *at}, class);
            }
        }
    }
    bool is_whole = (double)(at - value->text) >= value->number;
    if (value->number > 1 && is_sign(*value->text)) {
        note(self, (Trait){TRAIT_STARTS, value, .character = *value->text}, (uint64_t)*value->text);
    }
    if (value->number > 1 && is_whole && is_sign(at[-1])) {
        note(self, (Trait){TRAIT_ENDS, value, .character = at[-1]}, (uint64_t)at[-1]);
    }
    if (value->number > 0 && is_whole) {
        note(self, (Trait){TRAIT_TEXT, value}, g_str_hash(value->text));
    }
}

static void derive_from_value(Deriver *self, const SeenValue *value) {
    double number = value->number;
    note_if(self, true, value->kind == VALUE_NULL ? TRAIT_NULL : TRAIT_NOT_NULL, value);
    note_if(self, value->kind == VALUE_BOOLEAN, number ? TRAIT_TRUE : TRAIT_FALSE, value);
    if (value->kind == VALUE_CONSTANT) {
        note(self, (Trait){TRAIT_CONSTANT, value}, g_str_hash(value->text));
    } else if (value->kind != VALUE_NULL) {
        bool names_type = value->kind == VALUE_OBJECT || value->kind == VALUE_COLLECTION;
        note(self, (Trait){TRAIT_TYPE, value}, names_type ? g_str_hash(value->text) : value->kind);
    }
    if (is_number(value)) {
        note_if(self, !isnan(number),
                number < 0   ? TRAIT_NEGATIVE
                : number > 0 ? TRAIT_POSITIVE
                             : TRAIT_ZERO,
                value);
        note_if(self, !isfinite(number), TRAIT_NOT_FINITE, value);
        note_if(self, isfinite(number) && number != round(number), TRAIT_FRACTION, value);
        if (number) {
            note(self, (Trait){TRAIT_NUMBER, value}, g_str_hash(value->text));
        }
    } else if (has_length(value)) {
        note_if(self, true, number ? TRAIT_NOT_EMPTY : TRAIT_EMPTY, value);
        note_if(self, number > 0, number > 1 ? TRAIT_SEVERAL : TRAIT_SINGLE, value);
    }
    if (is_text(value)) {
        derive_from_text(self, value);
    }
}

/* A number is compared with a number or a length, and a text with a text. */
static void derive_from_pair(Deriver *self, const SeenValue *a, const SeenValue *b) {
    bool are_sizes = (is_number(a) && (is_number(b) || has_length(b))) || (has_length(a) && is_number(b));
    if (are_sizes ? a->number == b->number : is_text(a) && is_text(b) && g_str_equal(a->text, b->text)) {
        note(self, (Trait){TRAIT_SAME, a, b}, 0);
    } else if (are_sizes && !isnan(a->number - b->number)) {
        note(self, a->number < b->number ? (Trait){TRAIT_LESS, a, b} : (Trait){TRAIT_LESS, b, a}, 0);
    }
}

typedef struct {
    const SeenValue *value;
    double size;
    TestMask test;
} Extreme;

static int compare_extremes(const void *left, const void *right) {
    const Extreme *a = left, *b = right;
    int names = strcmp(a->value->name, b->value->name);
    return names                ? names
           : a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                                : (a->test > b->test) - (a->test < b->test);
}

/* A threshold is a value that some test has, and holds for the tests that go as far. */
static void derive_thresholds(Deriver *self, const Place *place, TraitKind kind) {
    g_autoptr(GArray) extremes = g_array_new(false, false, sizeof(Extreme));
    for (guint i = 0; i < place->visits->len; i++) {
        const TestVisit *entry = &g_array_index(place->visits, TestVisit, i);
        for (const SeenValue *value = entry->visit->values;
             value < entry->visit->values + entry->visit->value_count; value++) {
            if (kind == TRAIT_LONG ? has_length(value) : is_number(value) && isfinite(value->number)) {
                Extreme extreme = {value, kind == TRAIT_AT_MOST ? -value->number : value->number,
                                   MASK_OF(entry->bit)};
                g_array_append_val(extremes, extreme);
            }
        }
    }
    g_array_sort(extremes, compare_extremes);
    const Extreme *end = (const Extreme *)extremes->data + extremes->len;
    Trait trait = {0};
    TestMask noted = 0;
    for (const Extreme *at = (const Extreme *)extremes->data; at < end; at++) {
        trait = trait.tests & at->test ? trait : (Trait){kind, at->value, .tests = trait.tests | at->test};
        bool is_last = at + 1 == end || !g_str_equal(at->value->name, at[1].value->name);
        if (!is_last && at[1].size != at->size && trait.tests != noted &&
            mask_count(trait.tests) <= MOST_THRESHOLDS) {
            g_array_append_val(self->traits, trait);
            noted = trait.tests;
        }
        if (is_last) {
            trait.tests = noted = 0;
        }
    }
}

GArray *traits_at(const Place *place) {
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    Deriver self = {g_array_new(false, false, sizeof(Trait)), indexes};
    for (int is_rest = 0; is_rest <= 1; is_rest++) {
        for (guint i = 0; i < place->visits->len; i++) {
            const TestVisit *entry = &g_array_index(place->visits, TestVisit, i);
            self.test = MASK_OF(entry->bit);
            for (unsigned a = 0; (entry->bit >= MOST_FAILING) == is_rest && a < entry->visit->value_count;
                 a++) {
                derive_from_value(&self, &entry->visit->values[a]);
                for (unsigned b = a + 1; b < MIN(entry->visit->value_count, MOST_COMPARED); b++) {
                    derive_from_pair(&self, &entry->visit->values[a], &entry->visit->values[b]);
                }
            }
        }
    }
    derive_thresholds(&self, place, TRAIT_AT_LEAST);
    derive_thresholds(&self, place, TRAIT_AT_MOST);
    derive_thresholds(&self, place, TRAIT_LONG);
    return self.traits;
}

double trait_cost(const Trait *self) {
    static const double costs[TRAIT_KINDS] = {
        [TRAIT_NOT_NULL] = 0.3, [TRAIT_TYPE] = 0.2,     [TRAIT_CONSTANT] = 0.4, [TRAIT_NOT_EMPTY] = 0.4,
        [TRAIT_POSITIVE] = 0.4, [TRAIT_FRACTION] = 0.5, [TRAIT_SAME] = 0.6,     [TRAIT_LESS] = 0.7,
        [TRAIT_SINGLE] = 0.8,   [TRAIT_SEVERAL] = 0.9,  [TRAIT_NON_ASCII] = 1,  [TRAIT_CAPITAL] = 1.3,
        [TRAIT_DIGIT] = 1.3,    [TRAIT_AT_LEAST] = 1.6, [TRAIT_AT_MOST] = 1.6,  [TRAIT_LONG] = 2.1,
        [TRAIT_NUMBER] = 2.5,   [TRAIT_HAS] = 1.8,      [TRAIT_STARTS] = 1.9,   [TRAIT_ENDS] = 1.9,
        [TRAIT_TEXT] = 3};
    return costs[self->kind];
}

bool trait_is_incidental(const Trait *self) {
    return self->kind >= TRAIT_NON_ASCII;
}

bool trait_quotes_text(const Trait *self) {
    return self->kind >= TRAIT_HAS;
}
