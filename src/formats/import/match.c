/* Indexes every spelling of each test's name, and looks each trace up under the name that it, its file or its
 * folder has. */
#include "formats/import/match.h"

#include <string.h>

#include "base/paths.h"
#include "spectrum/test_name.h"

enum { MAX_PARTS = 8 };

/* How closely a spelling names a test. The closest holds. */
typedef enum { FIT_FULL, FIT_NAME, FIT_SHORTENED, FIT_MANGLED, FIT_FAMILY } Fit;

typedef struct {
    Fit fit;
    uint32_t result;
    uint32_t rival; /* another test that it fits as well, or NO_INDEX */
} Spelling;

/* Where the name of a test is taken from. One way holds for all files. */
typedef enum { NAMED_INSIDE, NAMED_BY_FILE, NAMED_BY_FOLDER, NAMING_COUNT } Naming;

/* Takes over `text`. */
static void add_spelling(GHashTable *spellings, char *text, Fit fit, uint32_t result) {
    Spelling *known = g_hash_table_lookup(spellings, text);
    if (!known || fit < known->fit) {
        g_hash_table_insert(spellings, text, g_memdup2(&(Spelling){fit, result, NO_INDEX}, sizeof(Spelling)));
        return;
    }
    if (fit == known->fit && result != known->result) {
        known->rival = result;
    }
    g_free(text);
}

/* The name without its leading packages, without Java's "()", and without its parameters. */
static void add_shortened(GHashTable *spellings, const char *full, size_t group_length, uint32_t index) {
    const char *parameters = full + group_length + test_name_before_parameters(full + group_length);
    const char *start = full;
    for (int part = 0; part < MAX_PARTS && start; part++) {
        add_spelling(spellings, g_strdup(start), FIT_SHORTENED, index);
        if (*parameters) {
            add_spelling(spellings, g_strndup(start, (size_t)(parameters - start)),
                         g_str_equal(parameters, "()") ? FIT_SHORTENED : FIT_FAMILY, index);
        }
        const char *dot = start < full + group_length ? strchr(start, '.') : NULL;
        start = dot ? dot + 1 : NULL;
    }
}

/* lcov turns all but letters and digits into underscores. */
static char *mangled(const char *name) {
    return g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static void add_spellings(GHashTable *spellings, const Results *results, uint32_t index) {
    const TestResult *result = results_at(results, index);
    g_autofree char *full = result_full_name(result);
    g_autofree char *dotted = test_name_dotted(result->name);
    add_spelling(spellings, g_strdup(full), FIT_FULL, index);
    add_spelling(spellings, g_strdup(result->name), FIT_NAME, index);
    add_spelling(spellings, mangled(full), FIT_MANGLED, index);
    add_spelling(spellings, mangled(result->name), FIT_MANGLED, index);
    if (dotted) {
        const char *last_dot = g_strrstr_len(dotted, (gssize)strcspn(dotted, "["), ".");
        add_shortened(spellings, dotted, (size_t)(last_dot - dotted), index);
    } else {
        add_shortened(spellings, full, result->group ? strlen(result->group) : 0, index);
    }
    for (const char *const *joint = (const char *const[]){"#", "::", "/", " ", NULL}; *joint && result->group;
         joint++) {
        add_spelling(spellings, g_strconcat(result->group, *joint, result->name, NULL), FIT_NAME, index);
    }
    const char *slash = strrchr(result->name, '/');
    if (slash && results_parent(results, index) != NO_INDEX) {
        add_spelling(spellings, g_strdup(slash + 1), FIT_SHORTENED, index);
    }
}

static const Spelling *look_up(GHashTable *spellings, const char *name) {
    const Spelling *found = g_hash_table_lookup(spellings, name);
    g_autofree char *dotted = found ? NULL : test_name_dotted(name);
    return dotted ? g_hash_table_lookup(spellings, dotted) : found;
}

/* A name with slashes may be spread over folders, or escaped as in a URL. The longest ending is tried first.
 */
static const Spelling *look_up_path(GHashTable *spellings, const char *path, char **name) {
    for (const char *ending = path; ending; ending = path_next_ending(ending)) {
        g_autofree char *unescaped = g_uri_unescape_string(ending, NULL);
        const char *tried = look_up(spellings, ending) || !unescaped ? ending : unescaped;
        const Spelling *found = look_up(spellings, tried);
        if (found) {
            *name = g_strdup(tried);
            return found;
        }
    }
    return NULL;
}

/* Drops an extension, with any ".gz" after it and ".gcov" before it. */
static void drop_extension(char *path) {
    for (bool dropped_own = false;;) {
        char *dot = strrchr(path, '.');
        bool is_extra = dot && g_strv_contains((const char *const[]){".gz", ".zst", ".gcov", NULL}, dot);
        if (!dot || strchr(dot, '/') || (dropped_own && !is_extra)) {
            return;
        }
        dropped_own |= !is_extra;
        *dot = '\0';
    }
}

/* Sets `name` where it finds a spelling. */
static const Spelling *find(GHashTable *spellings, const Trace *trace, Naming naming, char **name) {
    if (naming == NAMED_INSIDE && trace->name) {
        const Spelling *found = look_up(spellings, trace->name);
        *name = found ? g_strdup(trace->name) : NULL;
        return found;
    }
    g_autofree char *path =
        naming == NAMED_BY_FOLDER ? g_path_get_dirname(trace->input) : g_strdup(trace->input);
    const Spelling *found = look_up_path(spellings, path, name);
    if (!found && naming != NAMED_BY_FOLDER) {
        drop_extension(path);
        found = look_up_path(spellings, path, name);
    }
    return found;
}

/* The way of naming that tells the most tests apart. */
static Naming choose_naming(GHashTable *spellings, const GPtrArray *traces) {
    Naming best = NAMED_INSIDE;
    guint most = 0;
    for (Naming naming = 0; naming < NAMING_COUNT && most < traces->len; naming++) {
        g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < traces->len; i++) {
            g_autofree char *name = NULL;
            const Spelling *found = find(spellings, traces->pdata[i], naming, &name);
            if (found) {
                g_hash_table_add(named, GUINT_TO_POINTER(found->result + 1));
            }
        }
        if (g_hash_table_size(named) > most) {
            most = g_hash_table_size(named);
            best = naming;
        }
    }
    return best;
}

static bool refuse(const Results *results, const Trace *trace, const char *name, const Spelling *spelling,
                   GError **error) {
    g_autofree char *one = result_full_name(results_at(results, spelling->result));
    g_autofree char *other = result_full_name(results_at(results, spelling->rival));
    return spelling->fit == FIT_FAMILY
               ? fail_at(
                     error, trace->input, 0,
                     "'%s' merges the coverage of parametrized cases such as '%s' and '%s'; record each case "
                     "apart. With coverage.py, use pytest's --cov-context=test and not dynamic_context",
                     name, one, other)
               : fail_at(error, trace->input, 0, "'%s' fits both '%s' and '%s'; name the coverage in full",
                         name, one, other);
}

static void match_clear(void *match) {
    g_free(((Match *)match)->name);
}

GArray *match_traces(const Results *results, const GPtrArray *traces, GError **error) {
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (uint32_t i = 0; i < results->items->len; i++) {
        add_spellings(spellings, results, i);
    }
    Naming naming = choose_naming(spellings, traces);
    g_autoptr(GArray) matches = g_array_new(false, true, sizeof(Match));
    g_array_set_clear_func(matches, match_clear);
    g_array_set_size(matches, traces->len);
    for (guint i = 0; i < traces->len; i++) {
        const Trace *trace = traces->pdata[i];
        Match *match = &g_array_index(matches, Match, i);
        const Spelling *found = find(spellings, trace, naming, &match->name);
        if (found && found->rival != NO_INDEX) {
            refuse(results, trace, match->name, found, error);
            return NULL;
        }
        match->result = found ? found->result : NO_INDEX;
        if (!found || found->fit >= FIT_MANGLED) {
            g_free(match->name);
            match->name = found ? result_full_name(results_at(results, found->result))
                                : g_strdup(trace->name ? trace->name : trace->input);
        }
    }
    return g_steal_pointer(&matches);
}
