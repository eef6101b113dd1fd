/* Measures methods, adds them up into classes, and classes into packages and the project. */
#include "metrics/metrics.h"

#include <math.h>
#include <string.h>

#include "metrics/coupling.h"
#include "metrics/flow.h"
#include "metrics/resolve.h"
#include "source/language.h"

/* A running summary of values, by Welford's method. */
typedef struct {
    double count, sum, least, greatest, mean, squares;
} Summary;

/* A package, or the project. */
typedef struct {
    double totals[CLASS_MEASURES];
    Summary classes[METHOD_MEASURES];
} Group;

struct Metrics {
    const SourceProject *project;
    GArray *columns;
    double (*methods)[METHOD_MEASURES];
    double (*classes)[CLASS_MEASURES];
    GHashTable *packages; /* Name to Group */
    Group whole;
};

static void summary_add(Summary *self, double value) {
    double step = value - self->mean;
    self->least = self->count ? fmin(self->least, value) : value;
    self->greatest = fmax(self->greatest, value);
    self->sum += value;
    self->mean += step / ++self->count;
    self->squares += step * (value - self->mean);
}

static double summary_statistic(const Summary *self, double total, Statistic statistic) {
    switch (statistic) {
    case STATISTIC_MIN:
        return self->least;
    case STATISTIC_MAX:
        return self->greatest;
    case STATISTIC_AVG:
        return self->count ? self->sum / self->count : 0;
    case STATISTIC_SD:
        return self->count ? sqrt(self->squares / self->count) : 0;
    case STATISTIC_LOG:
        return log10(total + 1);
    default:
        return total;
    }
}

static bool is_accessor(const SourceMethod *method) {
    return method->kind == METHOD_PLAIN && coupling_is_accessor(method->name);
}

static void count_method(const SourceMethod *method, double *totals) {
    unsigned modifiers = method->modifiers;
    totals[MEASURE_NOM]++;
    totals[MEASURE_NOCON] += method->kind == METHOD_CONSTRUCTOR;
    totals[modifiers & MODIFIER_STATIC ? MEASURE_NOSM : MEASURE_NOIM]++;
    totals[is_accessor(method) ? MEASURE_NOAMM : MEASURE_NOMNAMM]++;
    totals[modifiers & MODIFIER_PUBLIC      ? MEASURE_NOPLM
           : modifiers & MODIFIER_PROTECTED ? MEASURE_NOPRM
           : modifiers & MODIFIER_PRIVATE   ? MEASURE_NOPM
                                            : MEASURE_NODM]++;
}

static void measure_class(Metrics *self, const SourceClass *class) {
    double *totals = self->classes[class->id];
    SOURCE_EACH (method, class->methods) {
        double *values = self->methods[method->id];
        flow_measure(method, values);
        bool is_declared = source_method_is_declared(method);
        for (Measure measure = MEASURE_NOST; measure < (is_declared ? METHOD_MEASURES : MEASURE_CC);
             measure++) {
            totals[measure] += values[measure];
        }
        if (is_declared) {
            count_method(method, totals);
        }
    }
    SOURCE_EACH (field, class->fields) {
        totals[field->modifiers & MODIFIER_STATIC ? MEASURE_NOSA : MEASURE_NOIA] +=
            !(field->modifiers & MODIFIER_IMPLICIT);
    }
    /* In Python an assignment makes a field, and is counted where it stands. */
    double declarations = source_class_is_java(class) ? 1 + totals[MEASURE_NOSA] + totals[MEASURE_NOIA]
                                                      : class->kind == CLASS_PLAIN;
    totals[MEASURE_NOST] += declarations;
    totals[MEASURE_NOSTD] += declarations;
    totals[MEASURE_LOC] = class->lines.code;
    totals[MEASURE_LOCD] = class->lines.declarative;
    totals[MEASURE_LOCE] = class->lines.executable;
    totals[MEASURE_NOCS] = 1;
    totals[MEASURE_NOI] = source_class_is_interface(class);
    totals[MEASURE_NOAC] = class->kind == CLASS_PLAIN && class->modifiers & MODIFIER_ABSTRACT;
    for (TokenCount count = 0; class->tokens && count < TOKEN_COUNTS; count++) {
        totals[MEASURE_TOKENS + count] = class->tokens[count];
    }
}

/* As a class's lines include those of the classes inside it, so do its statements. */
static void add_inner_statements(Metrics *self) {
    for (unsigned i = self->project->classes->len; i-- > 0;) {
        const SourceClass *class = self->project->classes->pdata[i];
        for (Measure measure = MEASURE_NOST; class->outer && measure <= MEASURE_NOSTE; measure++) {
            self->classes[class->outer->id][measure] += self->classes[i][measure];
        }
    }
}

/* Adds a top-level class, with all that is inside it. */
static void group_add(Group *group, const Metrics *self, const SourceClass *top) {
    double values[CLASS_MEASURES], deepest = 0;
    memcpy(values, self->classes[top->id], sizeof values);
    for (unsigned id = top->id; id <= top->id + top->n_inner; id++) {
        const SourceClass *class = self->project->classes->pdata[id];
        for (Measure measure = MEASURE_CC; class != top && measure < CLASS_MEASURES; measure++) {
            values[measure] += self->classes[id][measure];
        }
        SOURCE_EACH (method, class->methods) {
            deepest = fmax(deepest, self->methods[method->id][MEASURE_NESTING]);
        }
    }
    for (Measure measure = 0; measure < CLASS_MEASURES; measure++) {
        group->totals[measure] += values[measure];
    }
    values[MEASURE_NESTING] = deepest;
    for (Measure measure = 0; measure < METHOD_MEASURES; measure++) {
        summary_add(&group->classes[measure], values[measure]);
    }
}

static void measure_groups(Metrics *self) {
    for (unsigned i = 0; i < self->project->files->len; i++) {
        const SourceFile *file = self->project->files->pdata[i];
        if (!file->is_measured || file->language != &java_language) {
            continue;
        }
        Group *package = g_hash_table_lookup(self->packages, file->package);
        if (!package) {
            package = g_new0(Group, 1);
            g_hash_table_insert(self->packages, (gpointer)file->package, package);
        }
        package->totals[MEASURE_NOFL]++;
        self->whole.totals[MEASURE_NOFL]++;
        SOURCE_EACH (class, file->classes) {
            if (!class->outer) {
                group_add(package, self, class);
                group_add(&self->whole, self, class);
            }
        }
    }
}

Metrics *metrics_measure(SourceProject *project) {
    resolve_project(project);
    Metrics *self = g_new0(Metrics, 1);
    self->project = project;
    self->columns = metrics_class_columns();
    self->methods = g_malloc_n(project->methods->len, sizeof *self->methods);
    self->classes = g_malloc0_n(project->classes->len, sizeof *self->classes);
    self->packages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
#pragma omp parallel for schedule(dynamic, 16) if (project->files->len > 1)
    for (unsigned i = 0; i < project->classes->len; i++) {
        measure_class(self, project->classes->pdata[i]);
    }
    add_inner_statements(self);
    coupling_measure(project, self->classes);
    measure_groups(self);
    return self;
}

void metrics_free(Metrics *self) {
    g_array_unref(self->columns);
    g_hash_table_unref(self->packages);
    g_free(self->methods);
    g_free(self->classes);
    g_free(self);
}

void metrics_class_row(const Metrics *self, const SourceClass *class, double *row) {
    Summary methods[2][CLASS_MEASURES] = {0};
    SOURCE_EACH (method, class->methods) {
        for (Measure measure = 0; measure < METHOD_MEASURES && source_method_is_declared(method); measure++) {
            /* A method without a body has parameters, and no size or complexity to average. */
            if (!method->body && measure != MEASURE_NOP) {
                continue;
            }
            summary_add(&methods[false][measure], self->methods[method->id][measure]);
            if (!is_accessor(method)) {
                summary_add(&methods[true][measure], self->methods[method->id][measure]);
            }
        }
    }
    const Group *package = g_hash_table_lookup(self->packages, class->package);
    for (unsigned i = 0; i < self->columns->len; i++) {
        const MetricColumn *column = &g_array_index(self->columns, MetricColumn, i);
        const Summary *summary = &methods[column->without_accessors][column->measure];
        double total = column->without_accessors ? summary->sum : self->classes[class->id][column->measure];
        if (!metric_applies(column, class)) {
            row[i] = NAN;
            continue;
        }
        if (column->scope != SCOPE_CLASS) {
            const Group *group = column->scope == SCOPE_PACKAGE ? package : &self->whole;
            summary = column->measure < METHOD_MEASURES ? &group->classes[column->measure] : summary;
            total = group->totals[column->measure];
        }
        row[i] = summary_statistic(summary, total, column->statistic);
    }
}

const double *metrics_method_row(const Metrics *self, const SourceMethod *method) {
    return self->methods[method->id];
}

const double *metrics_class_totals(const Metrics *self, const SourceClass *class) {
    return self->classes[class->id];
}
