/* The paper's names for its levels. */
#include "testability/levels.h"

static const char *const NAMES[LEVEL_COUNT] = {"very low", "low", "mean", "high", "very high"};

const char *level_name(unsigned level) {
    return NAMES[level];
}

bool level_parse(const char *text, unsigned *level, GError **error) {
    g_autofree char *words = g_strdelimit(g_ascii_strdown(text, -1), "-_", ' ');
    for (*level = 0; *level < LEVEL_COUNT; ++*level) {
        if (g_str_equal(words, NAMES[*level])) {
            return true;
        }
    }
    return fail(error, "there is no level '%s'; choose from very-low, low, mean, high, very-high", text);
}
