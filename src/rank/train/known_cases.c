#include "rank/train/known_cases.h"

#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/strings.h"
#include "learn/model_file.h"
#include "rank/methods.h"
#include "rank/train/training.h"
#include "store/load.h"

typedef struct {
    char *path;
    guint set, project;
    RankerCase *example;      /* NULL where no failing test runs a fault */
    GPtrArray *formula_costs; /* for each formula, a cost per fault of the example */
    GError *error;
} Case;

struct KnownCases {
    GPtrArray *sets, *projects; /* names */
    GArray *cases;
    guint real_sets; /* they come first */
    bool is_for_refining;
};

static void case_clear(void *pointer) {
    Case *self = pointer;
    g_free(self->path);
    g_clear_pointer(&self->example, ranker_case_free);
    g_clear_pointer(&self->formula_costs, g_ptr_array_unref);
    g_clear_error(&self->error);
}

static bool list_set(KnownCases *self, const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (folder_holds(path, "faults.csv")) {
            g_ptr_array_add(names, g_strdup(name));
        }
    }
    if (names->len == 0) {
        return listing &&
               fail_at(error, folder, 0, "no folder in it has a faults.csv; name the folder above the cases");
    }
    sort_strings(names);
    for (guint i = 0; i < names->len; i++) {
        Case entry = {g_build_filename(folder, names->pdata[i], NULL), self->sets->len, self->projects->len};
        g_autofree char *project = g_strndup(names->pdata[i], strcspn(names->pdata[i], "-"));
        if (!g_ptr_array_find_with_equal_func(self->projects, project, g_str_equal, &entry.project)) {
            g_ptr_array_add(self->projects, g_steal_pointer(&project));
        }
        g_array_append_val(self->cases, entry);
    }
    g_ptr_array_add(self->sets, g_path_get_basename(folder));
    return true;
}

static void load_case(Case *self, bool is_for_refining) {
    g_autofree char *faults_path = g_build_filename(self->path, "faults.csv", NULL);
    g_autoptr(Spectrum) spectrum = load_spectrum(self->path, &self->error);
    g_autoptr(GArray) faults = spectrum ? faults_read(faults_path, spectrum, NULL, &self->error) : NULL;
    if (!faults) {
        return;
    }
    g_autoptr(Evidence) evidence = evidence_new(spectrum, spectrum->root ? NULL : self->path, NULL);
    if (!evidence_add_attributes(evidence, &(AttributeSources){0}, &self->error)) {
        return;
    }
    faults_keep_reached(faults, evidence->tallies);
    self->formula_costs = g_ptr_array_new_with_free_func(g_free);
    for (const Formula *formula = formulas; faults->len && formula->name; formula++) {
        g_autofree double *scores = method_score(&(Method){.formula = formula->score}, evidence, NULL, NULL);
        g_ptr_array_add(self->formula_costs, cost_of_faults(scores, spectrum->element_count, faults));
    }
    self->example = faults->len ? ranker_case_new(evidence, faults, is_for_refining) : NULL;
    if (is_for_refining && self->example && self->example->kind != EXPERT_WITH_SOURCE) {
        fail_at(&self->error, self->path, 0, "--refine needs the source of each case; put it beside the run");
    }
}

/* The cases of one project repeat each other, so together they weigh less than their number. */
static void weigh_cases(KnownCases *self) {
    enum { USUAL_CASES = 20 };
    /* At a power of 1 all projects would weigh alike. Real bugs of one project are more alike than slips. */
    double power = self->is_for_refining ? 0.7 : 0.3;
    g_autofree double *sizes = g_new0(double, self->projects->len);
    for (guint i = 0; i < self->cases->len; i++) {
        sizes[g_array_index(self->cases, Case, i).project]++;
    }
    for (guint i = 0; i < self->cases->len; i++) {
        Case *entry = &g_array_index(self->cases, Case, i);
        entry->example->weight = pow(USUAL_CASES / sizes[entry->project], power);
        entry->example->is_real = entry->set < self->real_sets;
    }
}

KnownCases *known_cases_load(char *const *seeded, char *const *real, bool is_for_refining, Feedback *feedback,
                             GError **error) {
    g_autoptr(KnownCases) self = g_new(KnownCases, 1);
    *self = (KnownCases){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                         g_array_new(false, false, sizeof(Case)), .is_for_refining = is_for_refining};
    g_array_set_clear_func(self->cases, case_clear);
    for (; real && *real; real++, self->real_sets++) {
        if (!list_set(self, *real, error)) {
            return NULL;
        }
    }
    for (; *seeded; seeded++) {
        if (!list_set(self, *seeded, error)) {
            return NULL;
        }
    }
    int done = 0;
#pragma omp parallel for schedule(dynamic)
    for (guint i = 0; i < self->cases->len; i++) {
        load_case(&g_array_index(self->cases, Case, i), is_for_refining);
        feedback_progress(feedback, "Reading cases", (size_t)g_atomic_int_add(&done, 1) + 1,
                          self->cases->len);
    }
    for (guint i = self->cases->len; i-- > 0;) {
        Case *entry = &g_array_index(self->cases, Case, i);
        if (entry->error) {
            g_propagate_error(error, g_steal_pointer(&entry->error));
            return NULL;
        }
        if (!entry->example) {
            feedback_warn(feedback, "%s: left out, since no failing test runs a faulty line", entry->path);
            g_array_remove_index(self->cases, i);
        }
    }
    if (self->cases->len == 0) {
        fail(error, "no case has a faulty line that a failing test runs; check each faults.csv");
        return NULL;
    }
    weigh_cases(self);
    return g_steal_pointer(&self);
}

void known_cases_free(KnownCases *self) {
    g_array_unref(self->cases);
    g_ptr_array_unref(self->sets);
    g_ptr_array_unref(self->projects);
    g_free(self);
}

/* NULL where leaving out that fold leaves nothing. */
static Model *train_without(const KnownCases *self, unsigned folds, unsigned fold) {
    g_autoptr(GPtrArray) examples = g_ptr_array_new();
    for (guint i = 0; i < self->cases->len; i++) {
        const Case *entry = &g_array_index(self->cases, Case, i);
        if (entry->project % folds != fold) {
            g_ptr_array_add(examples, entry->example);
        }
    }
    return !examples->len ? NULL : self->is_for_refining ? ranker_refine(examples) : ranker_train(examples);
}

Model *known_cases_train(const KnownCases *self) {
    return train_without(self, 1, 1);
}

static SetAccuracy best_formula(const KnownCases *self, guint set) {
    SetAccuracy accuracy = {self->sets->pdata[set]};
    for (size_t f = 0; formulas[f].name; f++) {
        CostSummary summary = {0};
        for (guint i = 0; i < self->cases->len; i++) {
            const Case *entry = &g_array_index(self->cases, Case, i);
            if (entry->set == set) {
                cost_summary_add(&summary, entry->formula_costs->pdata[f], entry->example->faults->len);
            }
        }
        if (f == 0 || summary.log_each < accuracy.formula.log_each) {
            accuracy.best_formula = formulas[f].name;
            accuracy.formula = summary;
        }
    }
    return accuracy;
}

static bool save_for(const Model *model, const char *folder, const char *project, GError **error) {
    g_autofree char *path = g_strconcat(folder, "/", project, ".model", NULL);
    return model_save(model, path, error);
}

GArray *known_cases_hold_out(const KnownCases *self, unsigned folds, const char *folder, Feedback *feedback,
                             GError **error) {
    folds = folds ? MIN(folds, self->projects->len) : self->projects->len;
    g_autoptr(GArray) accuracies = g_array_new(false, false, sizeof(SetAccuracy));
    for (guint set = 0; set < self->sets->len; set++) {
        SetAccuracy accuracy = best_formula(self, set);
        g_array_append_val(accuracies, accuracy);
    }
    for (unsigned fold = 0; fold < folds; fold++) {
        g_autoptr(Model) model = train_without(self, folds, fold);
        if (!model) {
            fail(error,
                 "leaving a project out takes cases of two or more; name their folders PROJECT-ANYTHING");
            return NULL;
        }
        for (guint project = fold; folder && project < self->projects->len; project += folds) {
            if (!save_for(model, folder, self->projects->pdata[project], error)) {
                return NULL;
            }
        }
        for (guint i = 0; i < self->cases->len; i++) {
            const Case *entry = &g_array_index(self->cases, Case, i);
            if (entry->project % folds == fold) {
                g_autofree double *costs = ranker_case_costs(entry->example, model);
                cost_summary_add(&g_array_index(accuracies, SetAccuracy, entry->set).ranker, costs,
                                 entry->example->faults->len);
            }
        }
        feedback_progress(feedback, "Training", fold + 1, folds);
    }
    return g_steal_pointer(&accuracies);
}
