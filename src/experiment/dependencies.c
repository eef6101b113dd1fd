/* What is installed is compared with the record of the last green run. Lock files are compared with that run
 * too, or without one with --since or HEAD. Such a cause is never confirmed: that would mean installing old
 * versions. */
#include "experiment/dependencies.h"

#include <string.h>

#include "base/words.h"
#include "experiment/changes/hunks.h"
#include "experiment/failures.h"
#include "experiment/green.h"
#include "git/git.h"
#include "git/log.h"

enum { PACKAGES_NAMED = 3, LONGEST_DIFF = 16 << 10 };

/* That the bug is at the lines which the ranker suspects, although something outside them has changed. */
#define IN_PROJECT 0.3

typedef struct {
    const char *name;
    const char *before, *after; /* versions; NULL where it is not installed */
    bool is_named;              /* by a failure, or by the file of a failing test or a suspect */
} Upgrade;

static bool mentions(const char *text, const char *word) {
    return text && strcasestr(text, word);
}

static bool file_mentions(Sources *sources, const char *path, const char *word) {
    const SourceText *text = sources_file(sources, path);
    for (uint32_t i = 0; text && i < text->line_count; i++) {
        if (mentions(text->lines[i], word)) {
            return true;
        }
    }
    return false;
}

static bool is_named(const Diagnosis *diagnosis, const Test *test, const char *package) {
    const char *last = strrchr(package, ':');
    g_autofree char *word = g_strdelimit(g_strdup(last ? last + 1 : package), "-", '_');
    const Evidence *evidence = &diagnosis->evidence;
    const char *suspect = diagnosis->ranking->count
                              ? evidence->spectrum->elements[diagnosis->ranking->items->element].file
                              : NULL;
    return mentions(test->message, word) || mentions(test->output, word) ||
           file_mentions(evidence->sources, test->file, word) ||
           file_mentions(evidence->sources, suspect, word);
}

static int compare_upgrades(const void *a, const void *b) {
    const Upgrade *left = a, *right = b;
    return left->is_named != right->is_named ? right->is_named - left->is_named
                                             : strcmp(left->name, right->name);
}

/* The keys whose values differ between two objects. */
static GArray *compare_versions(json_t *before, json_t *after) {
    GArray *upgrades = g_array_new(false, false, sizeof(Upgrade));
    const char *name;
    json_t *version;
    json_object_foreach(after, name, version) {
        Upgrade upgrade = {name, json_string_value(json_object_get(before, name)),
                           json_string_value(version)};
        if (g_strcmp0(upgrade.before, upgrade.after) != 0) {
            g_array_append_val(upgrades, upgrade);
        }
    }
    json_object_foreach(before, name, version) {
        if (!json_object_get(after, name)) {
            g_array_append_vals(upgrades, &(Upgrade){name, json_string_value(version)}, 1);
        }
    }
    return upgrades;
}

static void describe_packages(const GArray *upgrades, GString *title, GString *diff) {
    for (guint i = 0; i < upgrades->len; i++) {
        const Upgrade *upgrade = &g_array_index(upgrades, Upgrade, i);
        if (i < PACKAGES_NAMED && upgrade->before && upgrade->after) {
            g_string_append_printf(title, "%s%s went from %s to %s", i ? ", " : "", upgrade->name,
                                   upgrade->before, upgrade->after);
        } else if (i < PACKAGES_NAMED) {
            g_string_append_printf(title, "%s%s was %s", i ? ", " : "", upgrade->name,
                                   upgrade->after ? "installed" : "removed");
        }
        if (upgrade->before) {
            g_string_append_printf(diff, "-%s %s\n", upgrade->name, upgrade->before);
        }
        if (upgrade->after) {
            g_string_append_printf(diff, "+%s %s\n", upgrade->name, upgrade->after);
        }
    }
    if (upgrades->len > PACKAGES_NAMED) {
        g_string_append_printf(title, ", and %u more differ", upgrades->len - PACKAGES_NAMED);
    }
}

static void name_lock_file(Cause *cause, const char *path, uint32_t line, GString *title) {
    if (!cause->file) {
        g_string_append_printf(title, "%s%s changed", title->len ? ", and " : "", path);
        cause->file = g_strdup(path);
        cause->line = line;
    }
}

static void describe_locks(Cause *cause, const char *root, Snapshot *earlier, GString *title, GString *diff) {
    g_autoptr(Snapshot) locks = snapshot_new();
    SNAPSHOT_EACH(node, earlier) {
        if (is_lock_file(snapshot_path(node)) && snapshot_state(node).contents) {
            snapshot_set(locks, snapshot_path(node), snapshot_state(node));
        }
    }
    g_autoptr(Difference) difference = difference_new(root, locks);
    if (difference->hunks->len) {
        const Hunk *first = difference->hunks->pdata[0];
        name_lock_file(cause, first->file->path, hunk_line(first), title);
        g_autofree char *text = hunks_print(difference->hunks);
        g_string_append(diff, text);
    }
}

/* The suspects stay those of the ranker, since the project may have to adapt there. */
static void add_places(Cause *cause, const Diagnosis *diagnosis, const Test *test) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    for (uint32_t i = 0; i < diagnosis->ranking->count && cause->places->len < PACKAGES_NAMED; i++) {
        uint32_t index = diagnosis->ranking->items[i].element;
        if (spectrum->elements[index].file && index_set_contains(test->elements, index)) {
            cause_add_place(cause, spectrum->elements[index].file, spectrum->elements[index].line, 1);
        }
    }
    if (cause->places->len == 0 && (cause->file || test->file)) {
        cause_add_place(cause, cause->file ? cause->file : test->file,
                        MAX(cause->file ? cause->line : test->line, 1), 1);
    }
    cause->probability = IN_PROJECT;
}

char *experiment_dependencies(const Experiment *experiment, GError **error G_GNUC_UNUSED) {
    const char *root = experiment->session->job.options->root;
    g_autoptr(GreenRun) green = green_recall(experiment->session);
    g_autoptr(GPtrArray) failures = failures_without_cause(experiment);
    g_autoptr(Cause) cause = cause_new(CAUSE_DEPENDENCY);
    const Test *first = NULL;
    for (guint i = 0; i < failures->len; i++) {
        const Test *test = failures->pdata[i];
        /* A test that ran no code and has no line stands for a file that could not be loaded. */
        if (!green || green_passed(green, test->name) || (!test->line && !index_set_count(test->elements))) {
            g_ptr_array_add(cause->tests, g_strdup(test->name));
            first = first ? first : test;
        }
    }
    if (!first) {
        return NULL;
    }
    g_autoptr(GString) title = g_string_new(NULL);
    g_autoptr(GString) diff = g_string_new(NULL);
    g_autoptr(json_t) packages = green ? green_packages(experiment->session) : NULL;
    bool is_comparable = json_object_size(packages) && json_object_size(green->packages);
    g_autoptr(GArray) upgrades =
        compare_versions(is_comparable ? green->packages : NULL, is_comparable ? packages : NULL);
    for (guint i = 0; i < upgrades->len; i++) {
        Upgrade *upgrade = &g_array_index(upgrades, Upgrade, i);
        upgrade->is_named = is_named(experiment->diagnosis, first, upgrade->name);
    }
    g_array_sort(upgrades, compare_upgrades);
    describe_packages(upgrades, title, diff);

    g_autofree char *commit =
        green || !git_tracks(root) ? NULL : git_commit(root, experiment->since ? experiment->since : "HEAD");
    g_autoptr(Snapshot) earlier = green    ? green_snapshot(green)
                                  : commit ? snapshot_of_commit(root, commit, NULL)
                                           : NULL;
    if (earlier) {
        describe_locks(cause, root, earlier, title, diff);
    }
    /* Of a lock file that git ignores, only the hash was kept. */
    g_autoptr(json_t) locks = green ? green_lock_files(root) : NULL;
    g_autoptr(GArray) relocked = compare_versions(green ? green->locks : NULL, locks);
    if (relocked->len) {
        name_lock_file(cause, g_array_index(relocked, Upgrade, 0).name, 0, title);
    }
    if (title->len == 0) {
        return NULL;
    }
    cause->title = g_strdup(title->str);
    cause->diff = diff->len ? g_strndup(diff->str, LONGEST_DIFF) : NULL;
    g_autofree char *since =
        green ? g_strconcat("the green run of ", green->date, NULL) : g_strdup_printf("commit %.7s", commit);
    cause->proof =
        g_strdup_printf("This differs from %s, and no change to the project's own files was found to explain "
                        "the failure%s. Install the earlier version to be sure.",
                        since, plural(cause->tests->len));
    add_places(cause, experiment->diagnosis, first);
    g_autoptr(GPtrArray) causes = cause_list_new();
    g_ptr_array_add(causes, g_steal_pointer(&cause));
    return causes_encode(causes);
}
