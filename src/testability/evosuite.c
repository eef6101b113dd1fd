/* Each run has a scratch folder of its own. Its statistics are then moved to a name made of the class, a
 * digest of its source and the settings, and the seed; a run whose file exists is done. */
#include "testability/evosuite.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/files.h"
#include "base/input.h"
#include "base/process.h"
#include "base/words.h"
#include "testability/label_files.h"

enum { HOPELESS_FAILURES = 4, START_SECONDS = 240, DIGEST_LENGTH = 12 };

typedef struct {
    const char *class;
    unsigned seed;
    char *stem; /* of its files: .csv when done, .log when failed */
} Job;

typedef struct {
    const EvoSuiteOptions *options;
    Feedback *feedback;
    char *java;
    char *jar;
    char *classpath;
    GStrv environment;
    GMutex lock; /* guards the rest */
    size_t successes;
    size_t failures;
    GError *fatal;
} Driver;

static void driver_clear(Driver *self) {
    g_free(self->java);
    g_free(self->jar);
    g_free(self->classpath);
    g_strfreev(self->environment);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Driver, driver_clear)

/* EvoSuite runs in another folder, so every path must be absolute. */
static char *absolute_path(const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        fail_errno(error, path, "find it");
        return NULL;
    }
    return g_canonicalize_filename(path, NULL);
}

static char *absolute_classpath(const char *given, GError **error) {
    const char *usual[] = {"target/classes", "build/classes/java/main"};
    for (size_t i = 0; !given && i < G_N_ELEMENTS(usual); i++) {
        given = g_file_test(usual[i], G_FILE_TEST_IS_DIR) ? usual[i] : NULL;
    }
    if (!given || !*given) {
        fail(error, "found no compiled classes; build the project, or name them and their libraries with "
                    "--classpath");
        return NULL;
    }
    g_auto(GStrv) entries = g_strsplit(given, ":", -1);
    for (char **entry = entries; *entry; entry++) {
        char *absolute = absolute_path(**entry ? *entry : ".", error);
        if (!absolute) {
            return NULL;
        }
        g_free(*entry);
        *entry = absolute;
    }
    return g_strjoinv(":", entries);
}

static bool driver_prepare(Driver *self, GError **error) {
    const EvoSuiteOptions *options = self->options;
    self->environment = g_get_environ();
    if (options->java_home) {
        g_autofree char *home = g_canonicalize_filename(options->java_home, NULL);
        self->java = g_build_filename(home, "bin", "java", NULL);
        /* EvoSuite starts a second JVM, from there. */
        self->environment = g_environ_setenv(self->environment, "JAVA_HOME", home, true);
    }
    self->jar = absolute_path(options->jar, error);
    self->classpath = self->jar ? absolute_classpath(options->classpath, error) : NULL;
    return self->classpath && make_folder(options->folder, error);
}

static bool has_code(const SourceClass *class) {
    SOURCE_EACH (method, class->methods) {
        if (method->body) {
            return true;
        }
    }
    return false;
}

static void job_clear(void *job) {
    g_free(((Job *)job)->stem);
}

/* All classes get their first run before any gets a second. */
static GArray *list_jobs(const Driver *self, const SourceProject *sources, GError **error) {
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(Job));
    g_array_set_clear_func(jobs, job_clear);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *tool = g_path_get_basename(self->jar);
    for (unsigned seed = 1; seed <= self->options->runs; seed++) {
        g_hash_table_remove_all(seen);
        for (size_t i = 0; i < sources->classes->len; i++) {
            const SourceClass *class = sources->classes->pdata[i];
            if (class->outer || !class->file->is_measured || source_class_is_interface(class) ||
                !has_code(class) || !g_hash_table_add(seen, (char *)class->qualified)) {
                continue;
            }
            g_autofree char *text = input_read_all(class->file->path, NULL, error);
            if (!text) {
                return NULL;
            }
            g_autofree char *inputs =
                g_strdup_printf("%s %u %s %s", tool, self->options->seconds, self->classpath, text);
            g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, inputs, -1);
            Job job = {class->qualified, seed,
                       g_strdup_printf("%s/%s-%.*s-%u", self->options->folder, class->qualified,
                                       DIGEST_LENGTH, digest, seed)};
            g_array_append_val(jobs, job);
        }
    }
    return g_steal_pointer(&jobs);
}

static bool launch(const Driver *self, const Job *job, const char *scratch, GString *log, GError **error) {
    g_autofree char *seed = g_strdup_printf("%u", job->seed);
    g_autofree char *budget = g_strdup_printf("-Dsearch_budget=%u", self->options->seconds);
    /* Only the coverage is wanted, so nothing is spent on making the tests readable. */
    const char *argv[] = {self->java ? self->java : "java",
                          "-jar",
                          self->jar,
                          "-class",
                          job->class,
                          "-projectCP",
                          self->classpath,
                          "-seed",
                          seed,
                          budget,
                          "-Dcriterion=BRANCH",
                          "-Dassertions=false",
                          "-Dminimize=false",
                          "-Djunit_tests=false",
                          "-Djunit_check=false",
                          "-Dshow_progress=false",
                          "-Doutput_variables=TARGET_CLASS,BranchCoverage",
                          NULL};
    ProcessSpec spec = {
        .argv = argv, .environment = (const char *const *)self->environment, .folder = scratch};
    ProcessEnd end;
    return process_capture(&spec, 2.0 * self->options->seconds + START_SECONDS, log, log, &end, error);
}

static bool holds_label(const char *path) {
    g_autoptr(Labels) labels = labels_new();
    return labels_read(labels, path, "", NULL) && labels->list->len > 0;
}

/* Leaves `result` if the run succeeds, and `log_path` if not. Returns false only for what would stop any run.
 */
static bool run_job(const Driver *self, const Job *job, const char *result, const char *log_path,
                    GError **error) {
    g_autofree char *scratch = g_strconcat(job->stem, ".XXXXXX", NULL);
    if (!g_mkdtemp(scratch)) {
        return fail_errno(error, scratch, "create");
    }
    g_autofree char *statistics = g_build_filename(scratch, "evosuite-report", "statistics.csv", NULL);
    g_autoptr(GString) log = g_string_new(NULL);
    bool ok = launch(self, job, scratch, log, error);
    if (ok && holds_label(statistics)) {
        ok = g_rename(statistics, result) == 0 || fail_errno(error, result, "write");
        g_remove(log_path);
    } else if (ok) {
        ok = g_file_set_contents(log_path, log->str, (gssize)log->len, error);
    }
    remove_tree(scratch, NULL);
    return ok;
}

static void attempt(Driver *self, const Job *job, size_t total) {
    g_autofree char *result = g_strconcat(job->stem, ".csv", NULL);
    g_autofree char *log_path = g_strconcat(job->stem, ".log", NULL);
    g_autoptr(GError) problem = NULL;
    if (g_atomic_pointer_get(&self->fatal)) {
        return;
    }
    if (!g_file_test(result, G_FILE_TEST_EXISTS)) {
        run_job(self, job, result, log_path, &problem);
    }

    g_mutex_lock(&self->lock);
    if (g_file_test(result, G_FILE_TEST_EXISTS)) {
        self->successes++;
    } else if (!problem && ++self->failures >= MIN(HOPELESS_FAILURES, total) && self->successes == 0) {
        fail(&problem,
             "EvoSuite has labelled nothing in %zu run%s; see %s. Check --classpath, and that --java-home "
             "names a JDK that it supports (Java 8 for EvoSuite 1.0.6)",
             self->failures, plural(self->failures), log_path);
    } else if (!problem) {
        feedback_warn(self->feedback, "EvoSuite failed on %s; see %s", job->class, log_path);
    }
    if (problem && !self->fatal) {
        g_atomic_pointer_set(&self->fatal, g_steal_pointer(&problem));
    }
    feedback_progress(self->feedback, "Generating tests", self->successes + self->failures, total);
    g_mutex_unlock(&self->lock);
}

bool evosuite_label(const EvoSuiteOptions *options, const SourceProject *sources, Labels *labels,
                    Feedback *feedback, GError **error) {
    g_auto(Driver) self = {options, feedback};
    g_autoptr(GArray) jobs = driver_prepare(&self, error) ? list_jobs(&self, sources, error) : NULL;
    if (!jobs) {
        return false;
    }
    feedback_remark(feedback, "%u run%s of up to %u s; finished ones are kept in %s and not repeated",
                    jobs->len, plural(jobs->len), options->seconds, options->folder);
    feedback_progress(feedback, "Generating tests", 0, jobs->len);
#pragma omp parallel for schedule(dynamic) num_threads(options->jobs)
    for (size_t i = 0; i < jobs->len; i++) {
        attempt(&self, &g_array_index(jobs, Job, i), jobs->len);
    }
    if (self.fatal) {
        g_propagate_error(error, self.fatal);
        return false;
    }
    for (size_t i = 0; i < jobs->len; i++) {
        g_autofree char *result = g_strconcat(g_array_index(jobs, Job, i).stem, ".csv", NULL);
        if (g_file_test(result, G_FILE_TEST_EXISTS) &&
            !labels_read(labels, result, options->project, error)) {
            return false;
        }
    }
    return true;
}
