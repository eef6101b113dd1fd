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
    bool is_recorded;      /* the call that is running */
} Rust;

/* The folder is named after its contents, so that Cargo builds again with a new probe. */
static char *install_tools(const RunJob *job, GError **error) {
    const struct {
        const char *name, *bytes;
        size_t size;
    } files[] = {
#define FILE_OF(name, embedded) {name, EMBEDDED(embedded), EMBEDDED_SIZE(embedded)}
        FILE_OF("libfaultline_probe.a", rust_probe), FILE_OF("thread_name.rs", rust_thread_name),
        FILE_OF("faultline-run", rust_tools),        FILE_OF("faultline-rustdoc", rust_tools),
        FILE_OF("faultline-rustc", rust_tools),      FILE_OF("faultline-rustc-for-copy", rust_tools),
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
    if (record && self->is_recorded && g_str_equal(fields[0], "lines")) {
        rust_sources_add_hits(self->sources, fields[1], fields[2], record);
    } else if (record && g_str_equal(fields[0], "rerun")) {
        g_hash_table_insert(self->selectors, g_strdup(record->name), g_strdup(fields[1]));
        g_free(record->command);
        record->command = g_strconcat(self->rerun_start, " ", fields[2], NULL);
    }
}

static void complete(TestRecord *record, void *data) {
    const Rust *self = data;
    if (self->is_recorded) {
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

static bool run(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                GError **error) {
    Rust *self = state;
    const RunJob *job = self->job;
    bool needs_copy = variant && variant->file_count;
    g_autofree char *copy = needs_copy ? cargo_update_copy(job, variant, error) : NULL;
    if (needs_copy && !copy) {
        return false;
    }
    char timeout[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(timeout, sizeof timeout,
                   variant && variant->timeout > 0 ? variant->timeout : job->options->timeout);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(self->environment), "FAULTLINE_TIMEOUT", timeout, true);
    environment = g_environ_setenv(environment, "FAULTLINE_FOLDER", copy ? copy : job->options->root, true);
    environment = set_path(environment, "RUSTC_WORKSPACE_WRAPPER", self->tools,
                           copy ? "faultline-rustc-for-copy" : "faultline-rustc");
    g_auto(GStrv) argv = command_for(self, tests);
    ProbeCommand command = {(const char **)argv, (const char **)environment, .folder = copy,
                            .variant = variant,  .read_own = read_own,       .complete = complete,
                            .data = self};
    ProbeSummary summary;
    self->is_recorded = !variant;
    if (!probe_run(job, &command, tests, sink, &summary, error)) {
        return false;
    }
    if (!variant) {
        cargo_note_dependencies(job);
    }
    return summary.tests > 0 || summary.end.status == 0 ||
           runner_fail_red(job, "the tests did not build; fix this and run again:", error);
}

const Runner rust_runner = {"cargo", cargo_detect, prepare, run, free_rust};
