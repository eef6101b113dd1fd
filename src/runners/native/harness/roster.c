/* The file is a list of names that each end in NUL, after a T for a test or a C for one of its cases. Tests
 * that were not divided are left out. */
#include "runners/native/harness/roster.h"

#include "runners/native/cases/titles.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    const char *test;
    const char *filter; /* GoogleTest's, or NULL */
    unsigned number;
} Member;

struct Roster {
    char *path;
    GStringChunk *strings;
    GHashTable *tests;   /* to lists of names */
    GHashTable *members; /* by the name of a case */
    GHashTable *replays;
    GHashTable *programs; /* the path of each test that has been seen to be one program */
};

static void free_replay(void *data) {
    Replay *self = data;
    g_strfreev(self->argv);
    g_strfreev(self->environment);
    g_free(self->folder);
    g_free(self);
}

static char *keep(Roster *self, const char *text) {
    return g_string_chunk_insert_const(self->strings, text);
}

static void add_case(Roster *self, const char *name, Member member) {
    GPtrArray *names = g_hash_table_lookup(self->tests, member.test);
    if (!names) {
        g_hash_table_insert(self->tests, (char *)member.test, names = g_ptr_array_new());
    }
    g_ptr_array_add(names, keep(self, name));
    g_hash_table_insert(self->members, keep(self, name), g_memdup2(&member, sizeof member));
}

Roster *roster_open(const char *path) {
    Roster *self = g_new(Roster, 1);
    *self = (Roster){g_strdup(path),
                     g_string_chunk_new(4096),
                     g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
                     g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_replay),
                     g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_autofree char *text = NULL;
    size_t size = 0;
    g_file_get_contents(path, &text, &size, NULL);
    const char *test = NULL;
    for (size_t at = 0; at < size; at += strlen(text + at) + 1) {
        if (text[at] == 'T') {
            test = keep(self, text + at + 1);
        } else if (text[at] == 'C' && test) {
            add_case(self, text + at + 1, (Member){test});
        }
    }
    return self;
}

void roster_free(Roster *self) {
    g_free(self->path);
    g_string_chunk_free(self->strings);
    g_hash_table_unref(self->tests);
    g_hash_table_unref(self->members);
    g_hash_table_unref(self->replays);
    g_hash_table_unref(self->programs);
    g_free(self);
}

bool roster_save(const Roster *self, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->tests);
    const char *test;
    for (const GPtrArray *names; g_hash_table_iter_next(&each, (void **)&test, (void **)&names);) {
        if (names->len == 1 && g_str_equal(names->pdata[0], test)) {
            continue;
        }
        g_string_append_printf(text, "T%s%c", test, '\0');
        for (unsigned i = 0; i < names->len; i++) {
            g_string_append_printf(text, "C%s%c", (char *)names->pdata[i], '\0');
        }
    }
    unlink(self->path);
    return g_file_set_contents_full(self->path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error);
}

static void note_replay(Roster *self, const Case *test, const Variant *variant) {
    const Start *start = test->is_direct && test->starts->len == 1 ? test->starts->pdata[0] : NULL;
    if (!start || start->command.arguments->len == 0 || !strchr(start->command.arguments->pdata[0], '/') ||
        test->verdict == VERDICT_SKIPPED || start->is_stopped || test->verdict == VERDICT_TIMED_OUT ||
        (start_process(start)->status == 0) != (test->verdict == VERDICT_PASSED)) {
        g_hash_table_remove(self->replays, test->name);
        return;
    }
    Replay replay = {g_strdupv((char **)start->command.arguments->pdata),
                     g_strdupv((char **)start->command.environment->pdata), g_strdup(start->command.folder)};
    for (const char *const *setting = variant ? variant->environment : NULL; setting && *setting; setting++) {
        g_autofree char *name = g_strndup(*setting, strcspn(*setting, "="));
        replay.environment = g_environ_unsetenv(replay.environment, name);
    }
    g_hash_table_insert(self->replays, keep(self, test->name), g_memdup2(&replay, sizeof replay));
    if (!variant) {
        g_hash_table_insert(self->programs, keep(self, test->name),
                            g_canonicalize_filename(replay.argv[0], replay.folder));
    }
}

void roster_note(Roster *self, const Case *test, const GPtrArray *cases, const Variant *variant) {
    note_replay(self, test, variant);
    g_hash_table_remove(self->tests, test->name);
    for (unsigned i = 0; i < cases->len; i++) {
        const Case *part = cases->pdata[i];
        bool is_within = test->starts->len == 1 && !g_str_equal(part->name, test->name);
        g_autofree char *selector =
            is_within && part->framework == FRAMEWORK_GOOGLETEST ? case_selector(part) : NULL;
        add_case(self, part->name,
                 (Member){keep(self, test->name), selector ? keep(self, strchr(selector, '=') + 1) : NULL,
                          is_within ? part->number : 0});
    }
}

const GPtrArray *roster_cases_of(const Roster *self, const char *test) {
    return g_hash_table_lookup(self->tests, test);
}

const char *roster_test_of(const Roster *self, const char *name) {
    const Member *member = g_hash_table_lookup(self->members, name);
    return member ? member->test : NULL;
}

char *roster_pick(const Roster *self, const GPtrArray *names, bool alone) {
    enum { LONGEST_SETTING = 1 << 16 };
    g_autoptr(GString) pick = g_string_new(NULL);
    for (unsigned i = 0; i < names->len; i++) {
        const Member *member = g_hash_table_lookup(self->members, names->pdata[i]);
        if (member && member->filter) {
            g_string_append_printf(pick, "%s%s", i ? ":" : "GTEST_FILTER=", member->filter);
        } else if (member && member->number && alone && !strstr(names->pdata[i], " #")) {
            g_string_append_printf(pick, "%s%u", i ? "," : CASE_VARIABLE "=", member->number);
        } else {
            return NULL;
        }
    }
    return pick->len > 0 && pick->len < LONGEST_SETTING ? g_strdup(pick->str) : NULL;
}

const Replay *roster_replay(const Roster *self, const char *test) {
    return g_hash_table_lookup(self->replays, test);
}

void roster_forget_replays(Roster *self) {
    g_hash_table_remove_all(self->replays);
}

GHashTable *roster_other_programs(const Roster *self, const GPtrArray *names) {
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    void *path;
    for (g_hash_table_iter_init(&each, self->programs); g_hash_table_iter_next(&each, NULL, &path);) {
        g_hash_table_add(others, path);
    }
    for (unsigned i = 0; i < names->len; i++) {
        const char *test = roster_test_of(self, names->pdata[i]);
        if (!test || !(path = g_hash_table_lookup(self->programs, test))) {
            return NULL;
        }
        g_hash_table_remove(others, path);
    }
    return g_steal_pointer(&others);
}
