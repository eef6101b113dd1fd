/* Reads a project, and makes a row of features for each class, on all cores. */
#include "testability/features.h"

#include "base/error.h"
#include "metrics/resolve.h"
#include "source/language.h"
#include "testability/ratings.h"
#include "testability/reach/relatives.h"

static void name_columns(Features *self, const Survey *survey, const Outlook *outlooks, bool with_metrics) {
    g_autoptr(Walker) walker = walker_new(survey, true);
    self->columns = with_metrics ? metrics_class_columns() : g_array_new(FALSE, FALSE, sizeof(MetricColumn));
    self->n_metrics = self->columns->len;
    Profile names = {.columns = self->columns};
    profile_write(&names, walker, self->classes->pdata[0], &(Approach){0});
    g_autoptr(Relatives) relatives = relatives_new(self->project, outlooks);
    relatives_write(relatives, &names, self->classes->pdata[0]);
}

/* Returns the row, written up to the features of its relatives. */
static Profile fill_row(Features *self, const Metrics *metrics, Walker *walker, unsigned row) {
    const SourceClass *class = self->classes->pdata[row];
    double *values = self->values + (size_t)row * self->columns->len;
    if (metrics) {
        metrics_class_row(metrics, class, values);
    }
    Approach approach = goals_find(walker, class);
    Profile profile = {values + self->n_metrics};
    profile_write(&profile, walker, class, &approach);
    for (unsigned i = 0; i < walker->goals->len; i++) {
        self->n_goals[row] += g_array_index(walker->goals, Goal, i).count;
    }
    self->limits[row] = profile.limit;
    return profile;
}

static void *make_survey(void *project) {
    return survey_new(project);
}

/* `metrics` may be NULL. */
static void fill_rows(Features *self, const Metrics *metrics) {
    /* The survey cannot be split, so the search for findings, which can, takes whatever cores it leaves. */
    GThread *surveyor = g_thread_new("survey", make_survey, self->project);
    self->ratings = ratings_find(self->project);
    g_autoptr(Survey) survey = g_thread_join(surveyor);
    unsigned n_rows = self->classes->len;
    g_autofree Outlook *outlooks = g_new0(Outlook, self->project->classes->len);
    g_autofree Profile *profiles = g_new(Profile, n_rows);
    name_columns(self, survey, outlooks, metrics != NULL);
    self->values = g_new(double, (size_t)n_rows * self->columns->len);
    self->n_goals = g_new0(unsigned, n_rows);
    self->limits = g_new(const char *, n_rows);
#pragma omp parallel if (n_rows > 1)
    {
        g_autoptr(Walker) walker = walker_new(survey, true);
#pragma omp for schedule(dynamic, 4)
        for (unsigned row = 0; row < n_rows; row++) {
            profiles[row] = fill_row(self, metrics, walker, row);
            outlooks[((const SourceClass *)self->classes->pdata[row])->id] = profiles[row].outlook;
        }
    }
    g_autoptr(Relatives) relatives = relatives_new(self->project, outlooks);
#pragma omp parallel for schedule(dynamic, 16) if (n_rows > 1)
    for (unsigned row = 0; row < n_rows; row++) {
        relatives_write(relatives, &profiles[row], self->classes->pdata[row]);
    }
}

Features *features_of(SourceProject *project, bool with_metrics) {
    Features *self = g_new0(Features, 1);
    self->project = project;
    self->classes = g_ptr_array_new();
    for (unsigned i = 0; i < project->classes->len; i++) {
        SourceClass *class = project->classes->pdata[i];
        if (source_class_is_java(class) && class_is_rated(project, class)) {
            g_ptr_array_add(self->classes, class);
        }
    }
    g_autoptr(Metrics) metrics = with_metrics ? metrics_measure(project) : NULL;
    if (!with_metrics) {
        resolve_project(project);
    }
    if (self->classes->len) {
        fill_rows(self, metrics);
    } else {
        self->ratings = ratings_find(project);
    }
    return self;
}

bool features_name_metric(const char *const *names) {
    for (; *names; names++) {
        if (g_str_has_prefix(*names, "CS") || g_str_has_prefix(*names, "PK") ||
            g_str_has_prefix(*names, "PJ")) {
            return true;
        }
    }
    return false;
}

Features *features_read(const char *const *paths, SourceOptions options, GError **error) {
    options.only_java = true;
    SourceProject *project = source_project_read(paths, options, error);
    g_autoptr(Features) self = project ? features_of(project, true) : NULL;
    if (self && !self->classes->len) {
        fail(error, "the source has no Java class with code to test");
        return NULL;
    }
    return g_steal_pointer(&self);
}

void features_free(Features *self) {
    g_array_unref(self->ratings);
    g_free(self->limits);
    g_clear_pointer(&self->columns, g_array_unref);
    g_ptr_array_unref(self->classes);
    g_free(self->values);
    g_free(self->n_goals);
    source_project_free(self->project);
    g_free(self);
}
