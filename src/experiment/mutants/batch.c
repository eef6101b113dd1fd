/* Tries many mutants of compiled code in one build (mutate/combined.h).
 *
 * Some will not compile. The compiler's errors name their lines, so they are taken out and the rest are built
 * again. Where the errors point at no mutant, the batch is split in two. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/paths.h"
#include "experiment/mutants/worker.h"
#include "mutate/combined.h"

/* A few hundred copies of a statement add little to a compiler's time. */
enum { BATCH_SIZE = 200 };

/* The mutants of one file. A CombinedMutant's number is one more than its index in the plan. */
typedef struct {
    const Target *target;
    GArray *mutants;
} FileShare;

typedef struct {
    GArray *shares; /* FileShare */
    GArray *files;  /* VariantFile, one for each */
} Build;

static void build_clear(Build *self) {
    for (guint i = 0; i < self->shares->len; i++) {
        g_array_unref(g_array_index(self->shares, FileShare, i).mutants);
        g_bytes_unref(g_array_index(self->files, VariantFile, i).contents);
    }
    g_array_unref(self->shares);
    g_array_unref(self->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, build_clear)

static FileShare *share_of(Build *self, const Target *target) {
    for (guint i = 0; i < self->shares->len; i++) {
        if (g_array_index(self->shares, FileShare, i).target->tree == target->tree) {
            return &g_array_index(self->shares, FileShare, i);
        }
    }
    g_array_append_val(self->shares,
                       ((FileShare){target, g_array_new(false, false, sizeof(CombinedMutant))}));
    return &g_array_index(self->shares, FileShare, self->shares->len - 1);
}

static bool is_taken(const Worker *worker, uint32_t mutant) {
    const Trial *trial = &worker->progress->trials[mutant];
    return trial->state == TRIAL_TAKEN && trial->worker == worker->assignment->number &&
           !trial->needs_own_build;
}

static void hand_back(Worker *worker, uint32_t mutant) {
    worker->progress->trials[mutant].needs_own_build = true;
    progress_hand_back(worker->progress, mutant);
}

static Build combine(Worker *worker, const uint32_t *mutants, guint count) {
    Build self = {g_array_new(false, false, sizeof(FileShare)),
                  g_array_new(false, false, sizeof(VariantFile))};
    for (guint i = 0; i < count; i++) {
        CombinedMutant mutant = {&plan_mutant(worker->plan, mutants[i])->mutation, mutants[i] + 1};
        g_array_append_val(share_of(&self, plan_target_of(worker->plan, mutants[i]))->mutants, mutant);
    }
    for (guint i = 0; i < self.shares->len; i++) {
        FileShare share = g_array_index(self.shares, FileShare, i);
        CombinedMutant *own = (CombinedMutant *)share.mutants->data;
        VariantFile file = {share.target->path, g_string_free_to_bytes(mutations_combine(
                                                    share.target->tree, own, share.mutants->len))};
        g_array_append_val(self.files, file);
        for (guint k = 0; k < share.mutants->len; k++) {
            if (!own[k].first_line) {
                hand_back(worker, own[k].number - 1);
            }
        }
    }
    return self;
}

static unsigned drop_mutants_at(Worker *worker, const Build *build, const char *name, uint32_t line) {
    unsigned dropped = 0;
    for (guint i = 0; i < build->shares->len; i++) {
        FileShare share = g_array_index(build->shares, FileShare, i);
        for (guint k = 0; path_ends_with(share.target->path, name) && k < share.mutants->len; k++) {
            CombinedMutant mutant = g_array_index(share.mutants, CombinedMutant, k);
            bool is_own = mutant.first_line <= line && line <= mutant.last_line;
            if (is_taken(worker, mutant.number - 1) &&
                (is_own || (mutant.first_shared_line <= line && line <= mutant.last_shared_line))) {
                if (is_own) {
                    progress_settle(worker->progress, worker->plan, mutant.number - 1, TRIAL_UNBUILT);
                } else {
                    hand_back(worker, mutant.number - 1);
                }
                dropped++;
            }
        }
    }
    return dropped;
}

/* Knows "a.c:7:2: error", "A.java:7: error" and Maven's "[ERROR] A.java:[7,2]". An undeclared function is a
 * mere warning in C until the linker misses it, and an error inside a macro has a note that says where it was
 * used. */
static unsigned drop_rejected(Worker *worker, const Build *build, const char *output) {
    g_autoptr(GRegex) regex = g_regex_new(
        "([^/\\s:]+):(?|\\[(\\d+),\\d+\\]|(\\d+):(?:\\d+:)? +(?:(?:fatal )?error|warning: implicit decl|"
        "note: in expansion of|required from here|undefined reference))",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    unsigned dropped = 0;
    for (g_regex_match(regex, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        dropped += drop_mutants_at(worker, build, parts[1], (uint32_t)strtoul(parts[2], NULL, 10));
    }
    return dropped;
}

/* The error has only the end of the compiler's output, and the log has all of it. */
static char *output_since(const char *log, size_t offset, const GError *error) {
    g_autofree char *text = NULL;
    size_t length = 0;
    g_file_get_contents(log, &text, &length, NULL);
    return g_strconcat(error->message, "\n", offset < length ? text + offset : "", NULL);
}

static size_t size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (size_t)status.st_size : 0;
}

static bool try_built(Worker *worker, const uint32_t *mutants, guint count, Variant unchanged) {
    for (guint i = 0; i < count; i++) {
        g_autofree char *choice = g_strdup_printf(MUTANT_VARIABLE "=%u", mutants[i] + 1);
        const char *const environment[] = {choice, NULL};
        VariantPair variants = {unchanged, unchanged};
        variants.changed.environment = environment;
        if (is_taken(worker, mutants[i]) &&
            !progress_has_enough(worker->progress, plan_mutant(worker->plan, mutants[i])->target) &&
            !trial_run(worker, mutants[i], &variants)) {
            return false;
        }
    }
    return true;
}

static bool try_together(Worker *worker, uint32_t *mutants, guint listed) {
    guint count = 0;
    for (guint i = 0; i < listed; i++) {
        mutants[count] = mutants[i];
        count += is_taken(worker, mutants[i]);
    }
    if (count <= 1) {
        return count == 0 || worker_try_alone(worker, mutants[0]);
    }
    g_auto(Build) build = combine(worker, mutants, count);
    Variant unchanged = {(VariantFile *)build.files->data, build.files->len,
                         .environment = (const char *const[]){MUTANT_VARIABLE "=0", NULL}};
    const char *log = worker->session->job.log;
    size_t logged = size_of(log);
    g_autoptr(GError) error = NULL;
    if (trial_build(worker, mutants[0], unchanged, &error)) {
        return try_built(worker, mutants, count, unchanged);
    }
    g_autofree char *output = output_since(log, logged, error);
    if (drop_rejected(worker, &build, output)) {
        return try_together(worker, mutants, count);
    }
    return try_together(worker, mutants, count / 2) &&
           try_together(worker, mutants + count / 2, count - count / 2);
}

bool batch_run(Worker *self, uint32_t first) {
    uint32_t mutants[BATCH_SIZE] = {first};
    guint count = 1;
    while (count < BATCH_SIZE &&
           (mutants[count] = progress_take(self->progress, self->plan, self->assignment->number, true)) !=
               NO_INDEX) {
        count++;
    }
    return try_together(self, mutants, count);
}
