/* Takes apart the names that pytest, unittest, JUnit, GoogleTest and CTest give their tests. Nothing else
 * does. What a runner knows of a test, such as its file, is recorded, and is better than what its name says.
 */
#include "spectrum/test_name.h"

#include <string.h>

#include "base/strings.h"

size_t test_name_before_parameters(const char *name) {
    return strcspn(name, "[(");
}

size_t test_name_family(const char *name) {
    size_t length = test_name_before_parameters(name);
    if (name[length] && length > 0) {
        return length;
    }
    length = strlen(name);
    size_t stem = length;
    while (stem > 0 &&
           (g_ascii_isdigit(name[stem - 1]) || (stem < length && strchr("/_-. ", name[stem - 1])))) {
        stem--;
    }
    return stem;
}

size_t test_name_container(const char *name) {
    size_t length = test_name_family(name);
    while (length > 0 && !strchr(":#./", name[length - 1])) {
        length--;
    }
    return length;
}

size_t test_name_suite(const char *name) {
    size_t length = test_name_before_parameters(name);
    const char *cut = g_strstr_len(name, (gssize)length, "::");
    cut = cut ? cut : memchr(name, '#', length);
    cut = cut ? cut : memrchr(name, '.', length);
    return cut ? (size_t)(cut - name) : 0;
}

char *test_name_title(const char *name) {
    size_t end = test_name_before_parameters(name);
    size_t start = end;
    while (start > 0 && !strchr(".:#", name[start - 1])) {
        start--;
    }
    return g_strndup(name + start, MIN(end - start, strcspn(name + start, "/")));
}

char *test_name_file(const char *name) {
    g_autofree char *suite = g_strndup(name, test_name_suite(name));
    char joint = name[strlen(suite)];
    if (joint == ':') {
        return g_steal_pointer(&suite);
    }
    if (joint == '#') {
        suite[strcspn(suite, "$")] = '\0';
        char *module_end = strrchr(suite, '/');
        return g_strconcat(g_strdelimit(module_end ? module_end + 1 : suite, ".", '/'), ".java", NULL);
    }
    char *class = strrchr(suite, '.');
    if (!class) {
        return NULL;
    }
    *class = '\0';
    return g_strconcat(g_strdelimit(suite, ".", '/'), ".py", NULL);
}

char *test_name_dotted(const char *name) {
    const char *end = name + strcspn(name, "[");
    const char *file_end = g_strstr_len(name, end - name, ".py::");
    if (!file_end) {
        return NULL;
    }
    GString *dotted = g_string_new_len(name, file_end - name);
    g_strdelimit(dotted->str, "/", '.');
    g_string_append_len(dotted, file_end + 3, end - file_end - 3);
    g_string_replace(dotted, "::", ".", 0);
    return g_string_free(g_string_append(dotted, end), false);
}

static void add_parameter(GPtrArray *parameters, const char *start, const char *end) {
    g_autofree char *text = g_strstrip(g_strndup(start, (size_t)(end - start)));
    size_t word = 0;
    while (g_ascii_isalnum(text[word]) || text[word] == '_') {
        word++;
    }
    char *equals = text + word + (text[word] == ' ');
    bool named = word > 0 && !g_ascii_isdigit(*text) && *equals == '=';
    g_ptr_array_add(parameters,
                    named ? g_strndup(text, word) : g_strdup_printf("arg%u", parameters->len / 2 + 1));
    g_ptr_array_add(parameters, g_strdup(named ? g_strchug(equals + 1) : text));
}

/* Splits at each `separator` outside brackets. A dash that opens a value is its sign. */
static void add_parameters(GPtrArray *parameters, const char *start, const char *end, char separator) {
    int depth = 0;
    for (const char *at = start; at < end; at++) {
        depth += (strchr("[({", *at) != NULL) - (strchr("])}", *at) != NULL);
        bool sign = separator == '-' && at == start && g_ascii_isdigit(at[1]);
        if (*at == separator && depth <= 0 && !sign) {
            add_parameter(parameters, start, at);
            start = at + 1;
        }
    }
    add_parameter(parameters, start, end);
}

GPtrArray *test_name_parameters(const char *name) {
    GPtrArray *parameters = g_ptr_array_new_with_free_func(g_free);
    const char *open = name + test_name_before_parameters(name), *end = name + strlen(name);
    const char *bracket = strchr(open, '[');
    const char *after_index = bracket ? bracket + 1 + strspn(bracket + 1, "0123456789") : end;
    bool pytest = *open == '[' && g_strstr_len(name, open - name, "::");
    if (!pytest && bracket && after_index > bracket + 1 && strchr("]:", *after_index)) {
        /* JUnit numbers its cases: "f(int)[2] x=1" or "f[2: x=1]". */
        end -= *after_index == ':' && end[-1] == ']';
        if (after_index + 1 < end) {
            add_parameters(parameters, after_index + 1, end, ',');
        }
    } else if (end - open >= 2 && end[-1] == (*open == '[' ? ']' : ')') && (*open == '[' || end - open > 2)) {
        add_parameters(parameters, open + 1, end - 1,
                       pytest || (*open == '[' && !strchr(open, ',')) ? '-' : ',');
    }
    return parameters;
}

WordVerdict word_verdict(const char *word) {
    static const char *const passes[] = {"pass",    "passed",    "passes", "passing", "ok",
                                         "success", "succeeded", "+",      NULL};
    static const char *const fails[] = {"fail",  "failed",  "fails",  "failing", "failure",
                                        "xfail", "crashed", "broken", "-",       NULL};
    g_autofree char *lower = g_ascii_strdown(word, -1);
    return g_strv_contains(passes, lower)  ? WORD_PASS
           : g_strv_contains(fails, lower) ? WORD_FAIL
                                           : WORD_NEUTRAL;
}

static char *split_words(const char *name, bool *gives_verdict) {
    GString *words = g_string_new(NULL);
    const char *end = name + test_name_family(name);
    for (size_t length = 0; (name = identifier_word(name + length, end, &length));) {
        size_t kept = words->len;
        if (kept > 0) {
            g_string_append_c(words, ' ');
        }
        size_t start = words->len;
        for (size_t i = 0; i < length; i++) {
            g_string_append_c(words, g_ascii_tolower(name[i]));
        }
        if (word_verdict(words->str + start) != WORD_NEUTRAL) {
            g_string_truncate(words, kept);
            *gives_verdict = true;
        }
    }
    return g_string_free(words, false);
}

char *test_name_words(const char *name) {
    bool gives_verdict = false;
    return split_words(name, &gives_verdict);
}

bool test_name_gives_verdict(const char *name) {
    bool gives_verdict = false;
    g_free(split_words(name, &gives_verdict));
    return gives_verdict;
}
