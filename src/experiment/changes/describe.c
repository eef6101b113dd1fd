/* The sentences claim only what was run. A cause's places are the new lines of its hunks, and also new
 * functions and variables that those use: undoing a use mends a test just as well where the bug is in what is
 * used. */
#include "experiment/changes/describe.h"

#include <string.h>

#include "base/process.h"
#include "base/words.h"
#include "collect/edits.h"
#include "experiment/changes/groups.h"
#include "experiment/changes/origin.h"
#include "git/git.h"
#include "source/syntax/outline.h"

enum { MOST_PLACES = 400, LONGEST_DIFF = 64 << 10, FILES_NAMED = 3 };

/* That the bug is in the lines of a cause. Even a proved change may only expose a bug that lies elsewhere. */
#define PROVED 0.99
#define LIKELY 0.6
#define GUESSED 0.4

/* Lines that only fill a hunk, such as comments, are ranked after its code. */
#define FILLER_WEIGHT 0.01

static void add_places(Cause *cause, const Hunk *hunk) {
    const ChangedFile *file = hunk->file;
    Span span = hunk->edit.after;
    if (span.count == 0 || memchr(file->after->text, '\0', file->after->starts[file->after->count])) {
        cause_add_place(cause, file->path, hunk_line(hunk), 1);
        return;
    }
    for (uint32_t line = span.first; line < span_end(span) && cause->places->len < MOST_PLACES; line++) {
        g_autoptr(GPtrArray) tokens = edit_tokens(file->path, file->after, (Span){line, 1});
        cause_add_place(cause, file->path, line + 1, tokens && tokens->len == 0 ? FILLER_WEIGHT : 1);
    }
}

/* Tells whether the hunk defines a function that is among `names` and that the test ran. */
static bool defines_called(const Suspicion *suspicion, const Hunk *hunk, GHashTable *names) {
    const char *path = hunk->file->path;
    bool is_run =
        g_hash_table_contains(suspicion->files, path) && hunk->edit.after.count > hunk->edit.before.count;
    const SyntaxTree *tree = is_run ? sources_tree(suspicion->diagnosis->evidence.sources, path) : NULL;
    for (const SyntaxNode *node = tree ? tree->root : NULL; node && node < tree->root + tree->root->size;
         node++) {
        bool is_inside = node->line > hunk->edit.after.first && node->last_line <= span_end(hunk->edit.after);
        const SyntaxNode *name =
            is_inside && node_has(node, TAG_FUNCTION | TAG_CLASS) ? definition_name(node) : NULL;
        g_autofree char *word = name ? node_text(name) : NULL;
        for (uint32_t line = node->line + 1;
             word && g_hash_table_contains(names, word) && line <= node->last_line; line++) {
            if (suspicion_of_line(suspicion, path, line) > 0) {
                return true;
            }
        }
    }
    return false;
}

/* Tells whether the hunk gives a value to a variable among `names`, in a line that the test ran. A local one
 * counts only for a `user` in the same function. */
static bool defines_variable(const Suspicion *suspicion, const Hunk *hunk, const Hunk *user,
                             GHashTable *names) {
    const char *path = hunk->file->path;
    const SyntaxTree *tree = g_hash_table_contains(suspicion->files, path)
                                 ? sources_tree(suspicion->diagnosis->evidence.sources, path)
                                 : NULL;
    g_autoptr(GHashTable) old_names = tree ? names_in(path, hunk->file->before, hunk->edit.before) : NULL;
    for (uint32_t line = hunk->edit.after.first + 1; tree && line <= span_end(hunk->edit.after); line++) {
        NodeRange nodes =
            suspicion_of_line(suspicion, path, line) > 0 ? syntax_line(tree, line) : (NodeRange){0};
        for (const SyntaxNode *node = nodes.first; node != nodes.end; node++) {
            bool is_set =
                node_has(node_has(node, TAG_MEMBER) ? node_parent(node) : node, TAG_WRITE | TAG_PARAMETER);
            g_autofree char *name = is_set && node->size == 1 ? node_text(node) : NULL;
            const SyntaxNode *function =
                node_has(node, TAG_MEMBER) ? NULL : node_enclosing(node, TAG_FUNCTION);
            bool is_in_scope = !function || (user->file == hunk->file && function->line <= hunk_line(user) &&
                                             hunk_line(user) <= function->last_line);
            if (name && is_in_scope && g_hash_table_contains(names, name) &&
                !g_hash_table_contains(old_names, name)) {
                return true;
            }
        }
    }
    return false;
}

static bool overlaps_any(const GPtrArray *hunks, const Hunk *hunk) {
    for (guint i = 0; i < hunks->len; i++) {
        const Hunk *other = hunks->pdata[i];
        if (other->file == hunk->file && other->edit.after.first <= span_end(hunk->edit.after) &&
            hunk->edit.after.first <= span_end(other->edit.after)) {
            return true;
        }
    }
    return false;
}

/* Variables are followed only where the hunks look like wanted code: they are new, or other tests need them.
 */
static void add_used_code(const Narrowing *job, GPtrArray *hunks, bool are_needed) {
    for (guint i = 0; i < hunks->len; i++) {
        const Hunk *caller = hunks->pdata[i];
        g_autoptr(GHashTable) names = names_in(caller->file->path, caller->file->after, caller->edit.after);
        g_autoptr(GHashTable) old_names =
            names_in(caller->file->path, caller->file->before, caller->edit.before);
        GHashTableIter iterator;
        void *name;
        for (g_hash_table_iter_init(&iterator, old_names); g_hash_table_iter_next(&iterator, &name, NULL);) {
            g_hash_table_remove(names, name);
        }
        for (guint k = 0; g_hash_table_size(names) && k < job->difference->hunks->len; k++) {
            Hunk *hunk = job->difference->hunks->pdata[k];
            if (!overlaps_any(hunks, hunk) && (!job->bad || origin_is_before(hunk, job->bad)) &&
                (defines_called(job->suspicion, hunk, names) ||
                 ((are_needed || caller->edit.before.count == 0) &&
                  defines_variable(job->suspicion, hunk, caller, names)))) {
                g_ptr_array_add(hunks, hunk);
            }
        }
    }
}

static char *name_files(const GPtrArray *hunks) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < hunks->len; i++) {
        const ChangedFile *file = ((Hunk *)hunks->pdata[i])->file;
        if (g_hash_table_add(seen, (void *)file) && g_hash_table_size(seen) <= FILES_NAMED) {
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", file->path);
        }
    }
    g_string_append(text, g_hash_table_size(seen) > FILES_NAMED ? " and more" : "");
    return g_string_free(text, false);
}

/* The commit is that of the first hunk. If others came from elsewhere, the cause's line is in that hunk too.
 */
static void name_origin(Cause *cause, const Narrowing *job, const GPtrArray *hunks, const char *root,
                        const char *good) {
    g_autoptr(Snapshot) today = snapshot_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) origins = g_string_new(NULL);
    for (guint i = 0; i < MIN(hunks->len, FILES_NAMED); i++) {
        const Hunk *hunk = hunks->pdata[i];
        Snapshot *state = job->bad && origin_is_before(hunk, job->bad) ? job->bad : today;
        g_autofree char *commit = job->commit ? origin_in_step(root, hunk, good, job->commit)
                                  : good      ? origin_commit(root, hunk, good, state)
                                              : NULL;
        cause->commit = i ? cause->commit : g_strdup(commit);
        if (g_hash_table_add(seen, g_strdup(commit ? commit : ""))) {
            g_autofree char *origin = commit ? origin_describe(root, commit) : NULL;
            g_string_append_printf(origins, "%s%s%s", i ? ", and " : ", ", origin ? "in " : "",
                                   origin ? origin : "not yet committed");
        }
    }
    if (g_hash_table_size(seen) > 1) {
        cause->file = g_strdup(((Hunk *)hunks->pdata[0])->file->path);
        cause->line = hunk_line(hunks->pdata[0]);
    }
    g_autofree char *files = name_files(hunks);
    /* After Ctrl-C git is not run, so a missing commit says nothing. */
    bool is_known = good && (cause->commit || !process_interrupted(NULL));
    cause->title = g_strconcat("a change to ", files, is_known ? origins->str : "", NULL);
}

static Cause *describe_hunks(const Narrowing *job, const GPtrArray *hunks, const GPtrArray *shown,
                             const Timeline *timeline, unsigned good) {
    Cause *cause = cause_new(CAUSE_CHANGE);
    name_origin(cause, job, hunks, timeline->root, timeline_commit(timeline, good));
    for (guint i = 0; i < shown->len; i++) {
        if (!suspicion_is_own(job->suspicion, shown->pdata[i])) {
            add_places(cause, shown->pdata[i]);
        }
    }
    cause->diff = hunks_print(shown);
    if (strlen(cause->diff) > LONGEST_DIFF) {
        cause->diff[LONGEST_DIFF] = '\0';
    }
    return cause;
}

static char *word_proof(const Narrowing *job, const Remedy *remedy, const char *since, guint own,
                        guint called) {
    guint count = remedy->hunks->len, all = job->difference->hunks->len;
    g_autofree char *these = count == 1 ? g_strdup("this hunk") : g_strdup_printf("%u hunks", count);
    GString *proof = g_string_new(NULL);
    guint mended = remedy->mended->len;
    if (remedy->altered->len && !own) {
        g_string_printf(proof,
                        "With only %s undone, %u of the tests pass%s, and the rest fail in another way.",
                        these, mended, mended == 1 ? "es" : "");
    } else {
        g_string_printf(proof, "With only %s undone, the test%s pass%s.", these, plural(mended),
                        mended == 1 ? "es" : "");
    }
    if (job->commit && job->is_exhaustive) {
        g_string_append_printf(proof, " The first commit to fail is %.7s, which follows %s.", job->commit,
                               since);
    } else if (!job->commit) {
        g_string_append_printf(proof, " There %s %u hunk%s since %s.", all == 1 ? "is" : "are", all,
                               plural(all), since);
    }
    g_string_append(proof, remedy->is_smallest
                               ? ""
                               : " The time ran out before the set was made smaller; --budget gives more.");
    g_string_append(
        proof,
        own ? " The test's own edit had to be undone too, so the change may be intended but unfinished."
            : "");
    g_string_append(proof, called ? " The new code that it uses is shown and ranked with it." : "");
    if (remedy->broken) {
        g_string_append_printf(proof, " Undoing it breaks %u other test%s, so correct it instead.",
                               remedy->broken, plural(remedy->broken));
    }
    return g_string_free(proof, false);
}

Cause *describe_remedy(const Narrowing *narrowing, const Remedy *remedy, const Timeline *timeline,
                       unsigned good) {
    guint own = 0;
    for (guint i = 0; i < remedy->hunks->len; i++) {
        own += suspicion_is_own(narrowing->suspicion, remedy->hunks->pdata[i]);
    }
    Cause *cause;
    if (own == remedy->hunks->len) {
        const Hunk *edit = remedy->hunks->pdata[0];
        cause = cause_new(CAUSE_NONE);
        cause->is_confirmed = true;
        cause->title = g_strdup_printf("No regression: only undoing the test's own edit, at %s:%u, mends it.",
                                       edit->file->path, hunk_line(edit));
    } else {
        g_autoptr(GPtrArray) shown = g_ptr_array_copy(remedy->hunks, NULL, NULL);
        add_used_code(narrowing, shown, remedy->broken > 0);
        cause = describe_hunks(narrowing, remedy->hunks, shown, timeline, good);
        g_autofree char *since = timeline_name(timeline, good);
        cause->proof = word_proof(narrowing, remedy, since, own, shown->len - remedy->hunks->len);
        cause->is_confirmed = remedy->is_smallest && !own;
        cause->probability = cause->is_confirmed ? PROVED : LIKELY;
    }
    for (guint i = 0; i < remedy->mended->len; i++) {
        g_ptr_array_add(cause->tests, g_strdup(((Test *)remedy->mended->pdata[i])->name));
    }
    for (guint i = 0; !own && i < remedy->altered->len; i++) {
        g_ptr_array_add(cause->tests, g_strdup(((Test *)remedy->altered->pdata[i])->name));
    }
    return cause;
}

Cause *describe_guess(const Narrowing *narrowing, const Timeline *timeline, unsigned good, bool passes) {
    g_autoptr(GPtrArray) hunks = narrow_order(narrowing);
    guint count = hunks->len;
    for (guint i = 0; i < count; i++) {
        g_autoptr(GPtrArray) single = g_ptr_array_new();
        g_ptr_array_add(single, hunks->pdata[i]);
        g_autoptr(Snapshot) state = hunks_undo(single);
        const Hunk *hunk = hunks->pdata[i];
        if (hunk->is_layout || suspicion_is_own(narrowing->suspicion, hunk) ||
            (!passes && !suspicion_is_founded(hunk))) {
            return NULL;
        }
        if (trials_ask(narrowing->trials, state, narrowing->suspicion->test) != TRIAL_FAILED) {
            Cause *cause = describe_hunks(narrowing, single, single, timeline, good);
            g_autofree char *since = timeline_name(timeline, good);
            cause->proof = g_strdup_printf(
                "This is the likeliest of %u hunk%s after %s%s. The time ran out before a rerun "
                "could confirm it; --budget gives more.",
                count, plural(count), since, passes ? ", where the test passes" : "");
            cause->probability = passes ? LIKELY : GUESSED;
            return cause;
        }
    }
    return NULL;
}

char *describe_old_failure(Timeline *timeline, const Bisection *found) {
    if (found->bad == 0) {
        return NULL;
    }
    g_autofree char *name = timeline_name(timeline, found->bad);
    bool is_last = found->bad == timeline->count - 1;
    if (timeline->end == END_GREEN && is_last) {
        return g_strdup_printf(
            "It passed in %s, but now fails with those same files. The cause is outside them: "
            "an ignored or hidden file, the environment or the date.",
            name);
    }
    g_autofree char *shallow =
        is_last && timeline->end == END_HISTORY
            ? git_ask(timeline->root, (const char *[]){"rev-parse", "--is-shallow-repository", NULL})
            : NULL;
    if (g_strcmp0(shallow, "true") == 0) {
        return g_strdup_printf(
            "It fails at %s, the oldest in this shallow clone. Fetch more history to find the change.", name);
    }
    /* The state that was tried is the working tree itself, so nothing was learnt. */
    if (timeline->end == END_HISTORY && g_tree_nnodes(timeline_snapshot(timeline, found->bad)) == 0) {
        return NULL;
    }
    const char *verdict =
        found->is_stopped ? "The time ran out in the search for a commit where it passes" : "No regression";
    g_autofree char *folder = git_ask(timeline->root, (const char *[]){"rev-parse", "--show-prefix", NULL});
    const char *limit = folder && *folder ? " Changes outside this folder were not undone." : "";
    return found->is_new_test
               ? g_strdup_printf("%s: the test is newer than %s, and fails with that code too.%s", verdict,
                                 name, limit)
               : g_strdup_printf("%s: it fails at %s too.%s", verdict, name, limit);
}
