/* Finds the phrases that tell the texts of a corpus apart, without regard to how the tests ended. */
#pragma once

#include "rules/categories/corpus.h"

typedef struct {
    char *text;       /* as phrase_parse reads it */
    bool repeats;     /* within some text */
    uint32_t *counts; /* of matches, per test; NULL if they tell nothing that another phrase's do not */
    double *largest;  /* per test, for a keyword and the number after it; else NULL */
} Phrase;

/* At most `limit` phrases of up to `max_length` tokens within a line, the shortest first. */
GArray *phrases_find(const Corpus *corpus, size_t max_length, size_t limit);
