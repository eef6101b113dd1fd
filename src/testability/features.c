/* Reads a project, and makes a row of features for each class, on all cores. */
#include "testability/features.h"

#include "base/error.h"
#include "metrics/resolve.h"
#include "source/language.h"
#include "testability/reach/profile.h"

/* A class without goals, such as a plain interface, has nothing to cover. */
static bool has_code(const SourceProject *project, const SourceClass *top) {
    for (unsigned id = top->id; id <= top->id + top->n_inner; id++) {
        const SourceClass *class = project->classes->pdata[id];
        if (!source_class_is_interface(class)) {
            return true;
        }
        SOURCE_EACH (method, class->methods) {
            if (method->body && method->kind != METHOD_INITIALISER) {
                return true;
            }
        }
    }
    return false;
}

bool class_is_rated(const SourceProject *project, const SourceClass *class) {
    return !class->outer && class->file->is_measured && has_code(project, class);
}

static void name_columns(Features *self, const Survey *survey) {
    g_autoptr(Walker) walker = walker_new(survey, true);
    self->columns = metrics_class_columns();
    self->n_metrics = self->columns->len;
    Profile names = {.columns = self->columns};
    profile_write(&names, walker, self->classes->pdata[0], &(Approach){0});
}

static void fill_row(Features *self, const Metrics *metrics, Walker *walker, unsigned row) {
    const SourceClass *class = self->classes->pdata[row];
    double *values = self->values + (size_t)row * self->columns->len;
    metrics_class_row(metrics, class, values);
    Approach approach = goals_find(walker, class);
    Profile profile = {values + self->n_metrics};
    profile_write(&profile, walker, class, &approach);
    for (unsigned i = 0; i < walker->goals->len; i++) {
        self->n_goals[row] += g_array_index(walker->goals, Goal, i).count;
    }
    self->limits[row] = profile.limit;
}

static void fill_rows(Features *self) {
    g_autoptr(Metrics) metrics = metrics_measure(self->project);
    g_autoptr(Survey) survey = survey_new(self->project);
    unsigned n_rows = self->classes->len;
    name_columns(self, survey);
    self->values = g_new(double, (size_t)n_rows * self->columns->len);
    self->n_goals = g_new0(unsigned, n_rows);
    self->limits = g_new(const char *, n_rows);
#pragma omp parallel if (n_rows > 1)
    {
        g_autoptr(Walker) walker = walker_new(survey, true);
#pragma omp for schedule(dynamic, 4)
        for (unsigned row = 0; row < n_rows; row++) {
            fill_row(self, metrics, walker, row);
        }
    }
}

Features *features_of(SourceProject *project) {
    Features *self = g_new0(Features, 1);
    self->project = project;
    self->classes = g_ptr_array_new();
    for (unsigned i = 0; i < project->classes->len; i++) {
        SourceClass *class = project->classes->pdata[i];
        if (source_class_is_java(class) && class_is_rated(project, class)) {
            g_ptr_array_add(self->classes, class);
        }
    }
    if (self->classes->len) {
        fill_rows(self);
    } else {
        resolve_project(project);
    }
    return self;
}

Features *features_read(const char *const *paths, SourceOptions options, GError **error) {
    options.only_java = true;
    SourceProject *project = source_project_read(paths, options, error);
    g_autoptr(Features) self = project ? features_of(project) : NULL;
    if (self && !self->classes->len) {
        fail(error, "the source has no Java class with code to test");
        return NULL;
    }
    return g_steal_pointer(&self);
}

void features_free(Features *self) {
    g_free(self->limits);
    g_clear_pointer(&self->columns, g_array_unref);
    g_ptr_array_unref(self->classes);
    g_free(self->values);
    g_free(self->n_goals);
    source_project_free(self->project);
    g_free(self);
}
