/* There are three ways, each slower and more faithful than the one before: a warm JVM, a new JVM that we
 * start, and the project's own command in a copy. The build tool may give a test something that we do not, so
 * a test is trusted to a way only after it has had its recorded verdict there, with no file changed. */
#include "runners/jvm/variants.h"

#include "base/files.h"
#include "runners/jvm/copy.h"
#include "runners/jvm/direct.h"
#include "runners/jvm/results.h"
#include "runners/mirror.h"

typedef enum { WAY_WARM, WAY_COLD, WAY_TOOL, WAY_COUNT } Way;

/* What is known of a test in one way. */
typedef enum { UNTRIED, TRUSTED, DISTRUSTED } Trust;

struct JvmVariants {
    JvmProject *project;
    JvmLaunches *launches;
    JvmCopy *copy;               /* NULL until it is needed */
    GHashTable *directs;         /* JvmLaunch to JvmDirect */
    GHashTable *trust[WAY_TOOL]; /* name to Trust */
};

JvmVariants *jvm_variants_new(JvmProject *project, JvmLaunches *launches) {
    JvmVariants *self = g_new(JvmVariants, 1);
    *self =
        (JvmVariants){project, launches,
                      .directs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)jvm_direct_free)};
    for (Way way = 0; way < WAY_TOOL; way++) {
        self->trust[way] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    return self;
}

void jvm_variants_free(JvmVariants *self) {
    g_hash_table_unref(self->directs);
    g_clear_pointer(&self->copy, jvm_copy_free);
    for (Way way = 0; way < WAY_TOOL; way++) {
        g_hash_table_unref(self->trust[way]);
    }
    jvm_launches_free(self->launches);
    g_free(self);
}

/* Passes records on to `next`, if there is one, and counts them. With `trust`, it notes there whether each
 * has its recorded verdict, and passes on only those that have. */
typedef struct {
    TestSink sink;
    TestSink *next;
    GHashTable *trust, *failures;
    unsigned passed_on, failed;
} Filter;

static bool filter_record(TestSink *sink, TestRecord *record, GError **error) {
    Filter *self = (Filter *)sink;
    bool fails = verdict_is_failure(record->verdict);
    if (self->trust && fails != (bool)g_hash_table_contains(self->failures, record->name)) {
        return true;
    }
    if (self->trust) {
        g_hash_table_insert(self->trust, g_strdup(record->name), GINT_TO_POINTER(TRUSTED));
    }
    self->passed_on++;
    self->failed += fails;
    return !self->next || self->next->add(self->next, record, error);
}

/* Maven leaves the classes and resources of a file that has gone. */
static bool remove_maven_outputs(const JvmProject *project, const char *folder, GError **error) {
    const GPtrArray *scripts = jvm_sources_build_scripts(project->sources);
    bool ok = true;
    for (unsigned i = 0; ok && project->tool == JVM_MAVEN && i < scripts->len; i++) {
        g_autofree char *module = g_path_get_dirname(scripts->pdata[i]);
        g_autofree char *target = g_build_filename(folder, module, "target", NULL);
        ok = remove_tree(target, error);
    }
    return ok;
}

static bool run_tool(JvmProject *project, const TestSelection *tests, const Variant *variant, TestSink *sink,
                     GError **error) {
    const RunJob *job = project->job;
    const char *root = job->options->root;
    if (variant->file_count && project->tool == JVM_OTHER && !job->options->build &&
        g_str_has_suffix(project->argv->pdata[0], "java")) {
        return fail(error,
                    "the changed files cannot be built; give the command that builds them with --build");
    }
    g_autofree char *name = g_path_get_basename(root);
    g_autofree char *folder = g_build_filename(job->scratch, "tool", name, NULL);
    const char *const build[] = {"env", "-C", folder, "sh", "-c", job->options->build, NULL};
    if (!mirror_update(root, folder, variant, error) ||
        (variant->file_count && !remove_maven_outputs(project, folder, error)) ||
        (job->options->build && !runner_step(job, "the build", build, NULL, error))) {
        return false;
    }
    g_autoptr(GPtrArray) argv = g_ptr_array_new_null_terminated(16, g_free, true);
    for (unsigned i = 0; i < project->argv->len; i++) {
        if (!project->is_judged_side_by_side || !g_str_equal(project->argv->pdata[i], JVM_LENIENT_OPTION)) {
            g_ptr_array_add(argv, jvm_move_paths(project->argv->pdata[i], root, folder));
        }
    }
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(project->environment), "FAULTLINE_ROOT", folder, true);
    if (project->is_judged_side_by_side) {
        environment = g_environ_setenv(environment, "FAULTLINE_PARALLEL", "1", true);
        environment = g_environ_unsetenv(environment, "FAULTLINE_LENIENT");
    }
    Variant patient = *variant;
    patient.timeout += variant->timeout > 0 ? JVM_START_SECONDS : 0;
    ProbeCommand command = jvm_probe_command(project, &patient);
    command.argv = (const char **)argv->pdata;
    command.environment = (const char **)environment;
    command.folder = folder;
    Filter filter = {{filter_record}, sink};
    ProbeSummary summary;
    return probe_run(job, &command, tests, &filter.sink, &summary, error) &&
           (filter.passed_on > 0 || summary.end.status == 0 ||
            runner_fail_red(job, "the variant does not build:", error));
}

/* Each launch runs its own tests, in the order in which the selection first names one. */
static bool run_directly(JvmVariants *self, const TestSelection *tests, const Variant *variant, Way way,
                         Filter *filter, GError **error) {
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < tests->names->len && !(variant->stops_at_failure && filter->failed); i++) {
        JvmLaunch *launch = g_hash_table_lookup(self->launches->homes, tests->names->pdata[i]);
        if (!g_hash_table_add(done, launch)) {
            continue;
        }
        g_autoptr(TestSelection) own = selection_only(NULL);
        for (unsigned k = i; k < tests->names->len; k++) {
            if (g_hash_table_lookup(self->launches->homes, tests->names->pdata[k]) == launch) {
                selection_add(own, tests->names->pdata[k]);
            }
        }
        if (!g_hash_table_contains(self->directs, launch)) {
            g_hash_table_insert(self->directs, launch,
                                jvm_direct_new(self->project, launch, jvm_copy_folder(self->copy)));
        }
        if (!jvm_direct_run(g_hash_table_lookup(self->directs, launch), own, variant, way == WAY_WARM,
                            &filter->sink, error)) {
            return false;
        }
    }
    return true;
}

static Trust trust_in(const JvmVariants *self, Way way, const char *name) {
    return g_hash_table_lookup(self->launches->homes, name)
               ? (Trust)GPOINTER_TO_INT(g_hash_table_lookup(self->trust[way], name))
               : DISTRUSTED;
}

/* Runs the untried tests with no file changed, and moves the distrusted ones from `tests` to `slower`. With a
 * `sink`, that run is all that was asked for: then the trusted ones are run too, and go to the sink. */
static bool try_way(JvmVariants *self, Way way, TestSelection **tests, TestSelection *slower,
                    const Variant *variant, TestSink *sink, GError **error) {
    g_autoptr(TestSelection) untried = selection_only(NULL);
    const GPtrArray *names = (*tests)->names;
    for (unsigned i = 0; i < names->len; i++) {
        Trust trust = trust_in(self, way, names->pdata[i]);
        if (trust == UNTRIED || (sink && trust == TRUSTED)) {
            selection_add(untried, names->pdata[i]);
            g_hash_table_insert(self->trust[way], g_strdup(names->pdata[i]), GINT_TO_POINTER(DISTRUSTED));
        }
    }
    Variant plain = {.deadline = variant->deadline};
    Filter filter = {{filter_record}, sink, self->trust[way], self->launches->failures};
    if (untried->names->len > 0 && (jvm_copy_apply(self->copy, &plain, error) != COPY_READY ||
                                    !run_directly(self, untried, &plain, way, &filter, error))) {
        for (unsigned i = 0; i < untried->names->len; i++) {
            g_hash_table_remove(self->trust[way], untried->names->pdata[i]);
        }
        return false;
    }
    TestSelection *trusted = selection_only(NULL);
    for (unsigned i = 0; i < names->len; i++) {
        selection_add(trust_in(self, way, names->pdata[i]) == TRUSTED ? trusted : slower, names->pdata[i]);
    }
    selection_free(*tests);
    *tests = trusted;
    return true;
}

/* The build tool can keep no order, and a watcher's user compares the verdicts itself. */
static void take_on_trust(const JvmVariants *self, TestSelection **tests, TestSelection *slower) {
    TestSelection *known = selection_only(NULL);
    for (unsigned i = 0; i < (*tests)->names->len; i++) {
        const char *name = (*tests)->names->pdata[i];
        selection_add(g_hash_table_lookup(self->launches->homes, name) ? known : slower, name);
    }
    selection_free(*tests);
    *tests = known;
}

typedef struct {
    TestSelection *of[WAY_COUNT];
} Plan;

static void plan_clear(Plan *self) {
    for (Way way = 0; way < WAY_COUNT; way++) {
        selection_free(self->of[way]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

static bool is_plain(const Variant *variant) {
    return !variant->file_count && !variant->watch_count && !variant->is_ordered && !variant->environment &&
           !variant->has_probes;
}

static bool make_plan(JvmVariants *self, Plan *plan, const TestSelection *tests, const Variant *variant,
                      TestSink *sink, GError **error) {
    bool is_warm = variant->file_count && !variant->is_cold && !variant->is_ordered && !variant->watch_count;
    const GPtrArray *names = tests->only ? tests->names : self->launches->names;
    for (unsigned i = 0; i < names->len; i++) {
        if (selection_holds(tests, names->pdata[i])) {
            selection_add(plan->of[is_warm ? WAY_WARM : WAY_COLD], names->pdata[i]);
        }
    }
    if (variant->is_ordered || variant->watch_count) {
        take_on_trust(self, &plan->of[WAY_COLD], plan->of[WAY_TOOL]);
        return true;
    }
    return try_way(self, WAY_WARM, &plan->of[WAY_WARM], plan->of[WAY_COLD], variant, NULL, error) &&
           try_way(self, WAY_COLD, &plan->of[WAY_COLD], plan->of[WAY_TOOL], variant,
                   is_plain(variant) ? sink : NULL, error);
}

bool jvm_variants_run(JvmVariants *self, const TestSelection *tests, const Variant *variant, TestSink *sink,
                      GError **error) {
    /* A whole suite that is run again must have the build tool's own order and JVMs. */
    if (self->launches->all->len == 0 || (!tests->only && is_plain(variant))) {
        return run_tool(self->project, tests, variant, sink, error);
    }
    self->copy = self->copy ? self->copy : jvm_copy_new(self->project, self->launches);
    g_auto(Plan) plan = {{selection_only(NULL), selection_only(NULL), selection_only(NULL)}};
    CopyState state = make_plan(self, &plan, tests, variant, sink, error)
                          ? jvm_copy_apply(self->copy, variant, error)
                          : COPY_FAILED;
    if (state != COPY_READY) {
        return state == COPY_NEEDS_TOOL && run_tool(self->project, tests, variant, sink, error);
    }
    Filter filter = {{filter_record}, sink};
    for (Way way = 0; way < WAY_TOOL && !is_plain(variant); way++) {
        if (!run_directly(self, plan.of[way], variant, way, &filter, error)) {
            return false;
        }
    }
    return plan.of[WAY_TOOL]->names->len == 0 || (variant->stops_at_failure && filter.failed) ||
           run_tool(self->project, plan.of[WAY_TOOL], variant, sink, error);
}
