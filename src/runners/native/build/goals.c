/* Ninja cannot be told to leave a target out, so each phony target is replaced by those that it stands for.
 * With any other tool, or a rule that is not plain, the target stays and all is built. */
#include "runners/native/build/goals.h"

#include <string.h>

static void expand(const Build *build, const char *rules, const char *target, unsigned depth,
                   GStrvBuilder *words) {
    enum { DEEPEST = 16 };
    g_autofree char *path = g_canonicalize_filename(target, build->tree);
    g_autofree char *head = g_strconcat("\nbuild ", target, ": phony ", NULL);
    const char *rule = depth < DEEPEST ? strstr(rules, head) : NULL;
    g_autofree char *inputs =
        rule ? g_strndup(rule + strlen(head), strcspn(rule + strlen(head), "\n")) : NULL;
    if (inputs && !strpbrk(inputs, "$|")) {
        g_auto(GStrv) names = g_strsplit(inputs, " ", -1);
        for (char **name = names; *name; name++) {
            if (**name) {
                expand(build, rules, *name, depth + 1, words);
            }
        }
    } else if (!g_hash_table_contains(build->spared, path)) {
        g_strv_builder_add(words, target);
    }
}

void goals_add(const Build *build, const char *target, GStrvBuilder *words) {
    g_autofree char *path = g_build_filename(build->tree, "build.ninja", NULL);
    g_autofree char *rules = NULL;
    if (build->spared && g_file_get_contents(path, &rules, NULL, NULL)) {
        expand(build, rules, target, 0, words);
    } else {
        g_strv_builder_add(words, target);
    }
}
