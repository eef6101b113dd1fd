/* Everything is arranged through Cargo's environment: a folder of ours to build in, a wrapper that adds the
 * probe to the workspace's crates, and the supervisor (supervisor.h) around each test program.
 *
 * Cargo keeps the builds of different wrappers apart. So a copy of the project, with a wrapper of another
 * name, builds variants in the same folder, sharing the dependencies and spoiling nothing. */
#include "runners/rust/runner.h"

#include <sys/stat.h>

#include "base/embedded.h"
#include "runners/probe.h"
#include "runners/rust/cargo.h"
#include "runners/rust/sources.h"

EMBEDDED_DECLARE(rust_probe);
EMBEDDED_DECLARE(rust_thread_name);
EMBEDDED_DECLARE(rust_tools);

#ifdef __aarch64__
#define RUNNER_VARIABLE "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER"
#else
#define RUNNER_VARIABLE "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER"
#endif

typedef struct {
    const RunJob *job;
    char *tools; /* the folder */
    GStrv argv, environment;
    char *rerun_start;
    RustSources *sources;
    GHashTable *selectors; /* of each test's target, by its name */
    bool wants_lines;      /* of the command that is running */
    bool is_optimised;     /* some target is */
} Rust;

/* The folder is named after its contents, so that Cargo builds again with a new probe. */
static char *install_tools(const RunJob *job, GError **error) {
    const struct {
        const char *name, *bytes;
        size_t size;
    } files[] = {
#define FILE_OF(name, embedded) {name, EMBEDDED(embedded), EMBEDDED_SIZE(embedded)}
        FILE_OF("libfaultline_probe.a", rust_probe),
        FILE_OF("thread_name.rs", rust_thread_name),
        FILE_OF("faultline-run", rust_tools),
        FILE_OF("faultline-rustdoc", rust_tools),
        FILE_OF("faultline-rustc", rust_tools),
        FILE_OF("faultline-rustc-for-copy", rust_tools),
        FILE_OF("faultline-rustc-unoptimised", rust_tools),
    };
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_checksum_update(sum, (const guchar *)files[i].bytes, (gssize)files[i].size);
    }
    g_autofree char *folder = g_strdup_printf("%s/rust-%.8s", job->workspace, g_checksum_get_string(sum));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *name = g_build_filename(folder, files[i].name, NULL);
        g_autofree char *path = runner_install(job, name, files[i].bytes, files[i].size, error);
        if (!path) {
            return NULL;
        }
        chmod(path, 0755);
    }
    return g_steal_pointer(&folder);
}

static GStrv set_path(GStrv environment, const char *name, const char *folder, const char *file) {
    g_autofree char *path = g_build_filename(folder, file, NULL);
    return g_environ_setenv(environment, name, path, true);
}

/* Cargo splits the runner's command at spaces, so that is found through PATH. */
static GStrv make_environment(const RunJob *job, const char *tools) {
    g_autofree char *search = g_strjoin(":", tools, g_getenv("PATH"), NULL);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    GStrv environment = g_environ_setenv(g_get_environ(), "PATH", search, true);
    environment = g_environ_setenv(environment, RUNNER_VARIABLE, "faultline-run", true);
    environment = g_environ_setenv(environment, "FAULTLINE_PROGRAM", program ? program : "faultline", true);
    environment = g_environ_setenv(environment, "FAULTLINE_RUSTDOC",
                                   g_getenv("RUSTDOC") ? g_getenv("RUSTDOC") : "rustdoc", true);
    environment = set_path(environment, "RUSTDOC", tools, "faultline-rustdoc");
    return set_path(environment, "CARGO_TARGET_DIR", job->workspace, "target");
}

static void *prepare(const RunJob *job, GError **error) {
    const char *build = job->options->build;
    g_autofree char *tools = install_tools(job, error);
    if (!tools ||
        (build && !runner_step(job, "the build", (const char *[]){"sh", "-c", build, NULL}, NULL, error))) {
        return NULL;
    }
    Rust *self = g_new(Rust, 1);
    *self = (Rust){job, .argv = cargo_command(job->options), .environment = make_environment(job, tools),
                   .sources = rust_sources_new(job),
                   .selectors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    self->tools = g_steal_pointer(&tools);
    self->rerun_start = cargo_rerun_start(self->argv);
    return self;
}

static void free_rust(void *state) {
    Rust *self = state;
    g_free(self->tools);
    g_strfreev(self->argv);
    g_strfreev(self->environment);
    g_free(self->rerun_start);
    rust_sources_free(self->sources);
    g_hash_table_unref(self->selectors);
    g_free(self);
}

static void read_own(char **fields, TestRecord *record, void *data) {
    Rust *self = data;
    if (record && self->wants_lines && g_str_equal(fields[0], "lines")) {
        rust_sources_add_hits(self->sources, fields[1], fields[2], record);
    } else if (record && g_str_equal(fields[0], "target")) {
        self->is_optimised = self->is_optimised || *fields[3];
        g_hash_table_insert(self->selectors, g_strdup(record->name), g_strdup(fields[1]));
        g_free(record->command);
        record->command = g_strconcat(self->rerun_start, " ", fields[2], NULL);
    }
}

static void complete(TestRecord *record, void *data) {
    const Rust *self = data;
    if (self->wants_lines) {
        rust_sources_complete(self->sources, record);
    }
}

static GStrv command_for(const Rust *self, const TestSelection *tests) {
    g_autoptr(GHashTable) selectors = g_hash_table_new(g_str_hash, g_str_equal);
    bool are_known = tests->only && tests->names->len > 0;
    for (unsigned i = 0; are_known && i < tests->names->len; i++) {
        char *selector = g_hash_table_lookup(self->selectors, tests->names->pdata[i]);
        are_known = selector != NULL;
        g_hash_table_add(selectors, selector ? selector : "");
    }
    GStrv narrow = are_known ? cargo_narrow(self->argv, selectors) : NULL;
    return narrow ? narrow : g_strdupv(self->argv);
}

/* `wrapper` names the build. `copy` is NULL to run in the root. */
static bool run_command(Rust *self, const char *wrapper, const char *copy, const TestSelection *tests,
                        const Variant *variant, TestSink *sink, GError **error) {
    const RunJob *job = self->job;
    char timeout[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(timeout, sizeof timeout,
                   variant && variant->timeout > 0 ? variant->timeout : job->options->timeout);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(self->environment), "FAULTLINE_TIMEOUT", timeout, true);
    environment = g_environ_setenv(environment, "FAULTLINE_FOLDER", copy ? copy : job->options->root, true);
    environment =
        self->wants_lines ? g_environ_setenv(environment, "FAULTLINE_LINES", "1", true) : environment;
    environment = set_path(environment, "RUSTC_WORKSPACE_WRAPPER", self->tools, wrapper);
    g_auto(GStrv) argv = command_for(self, tests);
    ProbeCommand command = {(const char **)argv, (const char **)environment, .folder = copy,
                            .variant = variant,  .read_own = read_own,       .complete = complete,
                            .data = self};
    ProbeSummary summary;
    return probe_run(job, &command, tests, sink, &summary, error) &&
           (summary.tests > 0 || summary.end.status == 0 ||
            runner_fail_red(job, "the tests did not build; fix this and run again:", error));
}

/* Passes tests on, but holds them back once one is optimised. */
typedef struct {
    TestSink sink;
    TestSink *next;
    const Rust *rust;
    GPtrArray *held;
    GHashTable *by_name;
    bool has_failure;
} Holder;

static bool hold(TestSink *sink, TestRecord *record, GError **error) {
    Holder *self = (Holder *)sink;
    self->has_failure = self->has_failure || verdict_is_failure(record->verdict);
    if (!self->rust->is_optimised) {
        return self->next->add(self->next, record, error);
    }
    TestRecord *kept = test_record_take(record);
    g_ptr_array_add(self->held, kept);
    g_hash_table_insert(self->by_name, kept->name, kept);
    return true;
}

static void pass_on_omission(TestSink *sink, const char *name) {
    sink_omit(((Holder *)sink)->next, name);
}

static bool take_lines(TestSink *sink, TestRecord *again, GError **error G_GNUC_UNUSED) {
    TestRecord *record = g_hash_table_lookup(((Holder *)sink)->by_name, again->name);
    if (record && record->verdict == again->verdict) {
        TestRecord optimised = *record;
        record->lines = again->lines;
        record->frames = again->frames;
        again->lines = optimised.lines;
        again->frames = optimised.frames;
    }
    return true;
}

/* Optimised code has lost many of its lines. Its verdicts stand, but if there is a failure to explain, the
 * lines come from a second run without optimisation, as far as that gets in reasonable time. */
static bool run_recorded(Rust *self, const TestSelection *tests, TestSink *sink, GError **error) {
    enum { SLOWDOWN_ALLOWED = 10, LEAST_SECONDS = 120 };
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)test_record_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Holder holder = {{hold, pass_on_omission}, sink, self, held, by_name};
    int64_t started = g_get_monotonic_time();
    bool ok = run_command(self, "faultline-rustc", NULL, tests, NULL, &holder.sink, error);
    if (ok && held->len && holder.has_failure) {
        feedback_remark(self->job->feedback, "Running the tests again without optimisation, for their lines");
        int64_t now = g_get_monotonic_time();
        Variant bounded = {
            .deadline = now + MAX(SLOWDOWN_ALLOWED * (now - started), LEAST_SECONDS * G_TIME_SPAN_SECOND)};
        holder.sink = (TestSink){take_lines};
        g_autoptr(GError) problem = NULL;
        if (!run_command(self, "faultline-rustc-unoptimised", NULL, tests, &bounded, &holder.sink,
                         &problem)) {
            feedback_warn(self->job->feedback, "some tests keep the fewer lines of optimised code: %s",
                          problem->message);
        }
    }
    cargo_note_dependencies(self->job);
    for (unsigned i = 0; i < held->len; i++) {
        ok = sink->add(sink, held->pdata[i], ok ? error : NULL) && ok;
    }
    return ok;
}

static bool run(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                GError **error) {
    Rust *self = state;
    self->wants_lines = !variant || variant->has_probes;
    if (!variant) {
        return run_recorded(self, tests, sink, error);
    }
    if (!variant->file_count) {
        return run_command(self, "faultline-rustc", NULL, tests, variant, sink, error);
    }
    g_autofree char *copy = cargo_update_copy(self->job, variant, error);
    return copy && run_command(self, "faultline-rustc-for-copy", copy, tests, variant, sink, error);
}

const Runner rust_runner = {"cargo", cargo_detect, prepare, run, free_rust};
