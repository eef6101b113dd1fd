/* The wrapper of rustc leaves a file beside each test program, with a line for each of the Facts below. */
#include "runners/rust/target.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/shell.h"

enum { HARNESS, FOLDER, SOURCE, PACKAGE, CRATE, BINARY, IS_OUTSIDE_CRATE, OPTIMISATION, FACT_COUNT };

/* A crate's name has underscores where its target's may have dashes; the file's name tells. */
static char *selector_of(char **facts) {
    g_autofree char *path = g_strconcat("/", facts[SOURCE], NULL);
    *(g_str_has_suffix(path, "/main.rs") ? strrchr(path, '/') : strrchr(path, '.')) = '\0';
    const char *stem = strrchr(path, '/') ? strrchr(path, '/') + 1 : "";
    g_autofree char *as_crate = g_strdelimit(g_strdup(stem), "-", '_');
    const char *name = *facts[BINARY]                        ? facts[BINARY]
                       : g_str_equal(as_crate, facts[CRATE]) ? stem
                                                             : facts[CRATE];
    const char *option = strstr(path, "/examples/")  ? "--example"
                         : *facts[BINARY]            ? "--bin"
                         : strstr(path, "/benches/") ? "--bench"
                         : *facts[IS_OUTSIDE_CRATE]  ? "--test"
                                                     : NULL;
    return option ? g_strconcat(option, " ", name, NULL) : g_strdup("--lib");
}

/* Each different build of one source claims the next number, by a link to what tells it apart. */
static char *claim_mark(const char *spool, const char *key, const char *build) {
    for (unsigned ordinal = 1;; ordinal++) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
        g_autofree char *path = g_strdup_printf("%s/%s-%u.claim", spool, hash, ordinal);
        g_autofree char *owner = symlink(build, path) == 0 ? NULL : g_file_read_link(path, NULL);
        if (!owner || g_str_equal(owner, build)) {
            return ordinal > 1 ? g_strdup_printf(" [%u]", ordinal) : g_strdup("");
        }
    }
}

static char *from_root(const char *path, const char *folder, const char *project) {
    g_autofree char *absolute = g_canonicalize_filename(path, folder);
    return g_strdup(path_below(absolute, project) ? path_below(absolute, project) : path);
}

static const char *word_after(char **words, const char *option) {
    while (*words && !g_str_equal(*words, option)) {
        words++;
    }
    return *words ? words[1] : NULL;
}

Target *target_new(char **argv, const char *project, const char *spool) {
    g_autofree char *path = g_strconcat(argv[0], ".faultline", NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) facts = g_file_get_contents(path, &text, NULL, NULL) ? g_strsplit(text, "\n", -1) : NULL;
    bool is_program = facts && g_strv_length(facts) > FACT_COUNT && g_str_has_suffix(facts[SOURCE], ".rs");
    bool is_rustdoc = g_strcmp0(argv[0], g_getenv("FAULTLINE_RUSTDOC")) == 0 && word_after(argv, "--test");
    if (!(is_program || is_rustdoc) || g_strv_contains((const char **)argv, "--list")) {
        return NULL;
    }
    Target *self = g_new(Target, 1);
    *self = is_rustdoc
                ? (Target){TARGET_DOC, g_strdupv(argv), g_get_current_dir(),
                           .package = g_strdup(g_getenv("CARGO_PKG_NAME")), .selector = g_strdup("--doc")}
                : (Target){g_str_equal(facts[HARNESS], "custom") ? TARGET_CUSTOM : TARGET_STANDARD,
                           g_strdupv(argv), g_strdup(facts[FOLDER]), .package = g_strdup(facts[PACKAGE]),
                           .selector = selector_of(facts)};
    self->source = from_root(is_rustdoc ? word_after(argv, "--test") : facts[SOURCE], self->folder, project);
    self->is_optimised = is_program && *facts[OPTIMISATION];
    g_autofree char *key = g_strconcat(self->source, self->selector, NULL);
    g_autofree char *process = g_strdup_printf("%d", getpid());
    self->mark = claim_mark(spool, key, is_rustdoc ? process : argv[0]);
    return self;
}

void target_free(Target *self) {
    g_strfreev(self->argv);
    g_free(self->folder);
    g_free(self->source);
    g_free(self->mark);
    g_free(self->package);
    g_free(self->selector);
    g_free(self);
}

static bool is_one_of(const char *word, const char *pattern) {
    return g_regex_match_simple(pattern, word, G_REGEX_ANCHORED, 0);
}

/* A quiet harness would not print the tests' names. */
static void add_program_words(GStrvBuilder *words, char **argv, bool drops_filters) {
    for (char **word = argv + 1; *word; word++) {
        bool has_value =
            word[1] && is_one_of(*word, "(--(test-threads|skip|color|format|logfile|shuffle-seed)|-Z)$");
        bool is_filter = **word != '-' || is_one_of(*word, "--(skip|exact)");
        if (!is_one_of(*word, "-q$|--(quiet|format|color)") && !(is_filter && drops_filters)) {
            g_strv_builder_add_many(words, *word, has_value ? word[1] : NULL, NULL);
        }
        word += has_value;
    }
}

/* With a program to run them, rustdoc would run merged doc tests in one process. */
static void add_rustdoc_words(GStrvBuilder *words, char **argv) {
    for (char **word = argv + 1; *word; word++) {
        bool is_dropped =
            word[1] && ((is_one_of(*word, "--(test-)?runtool$") && g_str_equal(word[1], "faultline-run")) ||
                        (g_str_equal(*word, "--test-args") && is_one_of(word[1], "(-q|--quiet)$")));
        g_strv_builder_add_many(words, is_dropped ? NULL : *word, NULL);
        word += is_dropped;
    }
}

GStrv target_command(const Target *self, const char *option, const GPtrArray *only) {
    if (self->kind == TARGET_CUSTOM) {
        return g_strdupv(self->argv);
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, self->argv[0]);
    if (self->kind == TARGET_DOC) {
        add_rustdoc_words(words, self->argv);
        g_strv_builder_add_many(words, option ? "--test-args" : NULL, option, NULL);
    } else {
        add_program_words(words, self->argv, only != NULL);
        g_strv_builder_add_many(words, option, NULL);
        g_strv_builder_add_many(words, only ? "--exact" : NULL, NULL);
    }
    for (unsigned i = 0; only && i < only->len; i++) {
        /* rustdoc splits a filter at spaces, so the end of the name, "12)", has to do. */
        const char *name = only->pdata[i];
        g_strv_builder_add_many(words, self->kind == TARGET_DOC ? "--test-args" : NULL, NULL);
        g_strv_builder_add(words, strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name);
    }
    return g_strv_builder_end(words);
}

char *target_doc_place(const Target *self, const char *name, uint32_t *line) {
    const char *number = g_strrstr(name, "(line ");
    if (self->kind != TARGET_DOC || !number || !strstr(name, " - ")) {
        return NULL;
    }
    *line = strtoul(number + strlen("(line "), NULL, 10);
    g_autofree char *path = g_strndup(name, strstr(name, " - ") - name);
    return g_canonicalize_filename(path, self->folder);
}

/* In this order of names, "line 9" comes before "line 10". */
static int compare_doc_tests(const void *first, const void *second) {
    return strverscmp((*(HarnessTest *const *)first)->name, (*(HarnessTest *const *)second)->name);
}

GHashTable *target_names(const Target *self, const HarnessReport *list) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_ptr_array_extend(tests, list->tests, NULL, NULL);
    g_ptr_array_sort(tests, compare_doc_tests);
    g_autofree char *last_item = NULL;
    for (unsigned i = 0, ordinal = 0; i < tests->len; i++) {
        const char *name = ((HarnessTest *)tests->pdata[i])->name;
        const char *line = self->kind == TARGET_DOC ? g_strrstr(name, " (line ") : NULL;
        char *item = line ? g_strndup(name, line - name) : NULL;
        ordinal = item && g_strcmp0(item, last_item) == 0 ? ordinal + 1 : 1;
        g_free(last_item);
        last_item = item;
        GString *ours = g_string_new(item ? item : self->source);
        g_string_append(ours, !item ? "" : g_str_has_suffix(item, " -") ? " (top)" : "");
        g_string_append(ours, self->mark);
        if (!item && self->kind != TARGET_CUSTOM) {
            g_string_append_printf(ours, "::%s", name);
        } else if (ordinal > 1) {
            g_string_append_printf(ours, " #%u", ordinal);
        }
        g_hash_table_insert(names, g_strdup(name), g_string_free(ours, false));
    }
    return names;
}

char *target_rerun_words(const Target *self, const char *name) {
    GString *line = g_string_new("-p");
    shell_append(line, self->package ? self->package : "");
    g_string_append_printf(line, " %s", self->selector);
    if (self->kind != TARGET_CUSTOM) {
        g_string_append(line, self->kind == TARGET_DOC ? " --" : " -- --exact");
        shell_append(line, strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name);
    }
    return g_string_free(line, false);
}
