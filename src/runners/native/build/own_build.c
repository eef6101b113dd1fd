/* The copy is configured once and used by many runs, so the options that were switched on are kept in it. */
#include "runners/native/build/own_build.h"

#include "base/shell.h"

#include <stdio.h>
#include <string.h>

/* Replaces `folder` only where it is a whole name, as "build" is not in "build-aux". */
static char *move_paths(const char *text, const char *folder, const char *goal) {
    if (!strstr(text, folder)) {
        return g_strdup(text);
    }
    g_autofree char *escaped = g_regex_escape_string(folder, -1);
    g_autofree char *pattern = g_strconcat(escaped, "(?![\\w.+-])", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, goal, 0, NULL);
}

char *own_build_paths(const Build *build, const char *text) {
    g_autofree char *stand_ins = g_build_filename(build->job->workspace, "native/bin:", NULL);
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, stand_ins, "", 0);
    g_autofree char *moved = move_paths(plain->str, build->tree, build->own_tree);
    return move_paths(moved, build->folder, build->job->options->root);
}

const char *own_build_spell(const Build *build, const char *folder) {
    return g_str_equal(folder, build->job->options->root) ? "." : build_short_path(build, folder);
}

static char *switches_path(const Build *build) {
    return g_build_filename(build->folder, ".faultline-switches", NULL);
}

void own_build_note_switch(const Build *build, const char *option) {
    g_autofree char *path = switches_path(build);
    FILE *file = fopen(path, option ? "ae" : "we");
    if (file) {
        g_autoptr(GString) word = g_string_new(NULL);
        if (option) {
            shell_append(word, option);
            fprintf(file, " %s", word->str);
        }
        fclose(file);
    }
}

char *own_build_missing_options(const Build *build) {
    g_autofree char *path = switches_path(build);
    g_autofree char *switches = NULL;
    g_file_get_contents(path, &switches, NULL, NULL);
    const char *given = build->job->options->configure ?: "";
    return g_strconcat(*given ? " " : "", given, switches, NULL);
}
