/* The catalogue of metrics: what is measured, and the columns that come of it. */
#pragma once

#include <glib.h>

#include "source/model.h"

typedef enum {
    /* Of each method. */
    MEASURE_LOC,
    MEASURE_LOCD,
    MEASURE_LOCE,
    MEASURE_NOST,
    MEASURE_NOSTD,
    MEASURE_NOSTE,
    MEASURE_CC,
    MEASURE_CCS,
    MEASURE_CCM,
    MEASURE_CCE,
    MEASURE_NESTING,
    MEASURE_PATH,
    MEASURE_KNOTS,
    MEASURE_NOP,
    METHOD_MEASURES,

    /* Of each class. */
    MEASURE_NOSM = METHOD_MEASURES,
    MEASURE_NOSA,
    MEASURE_NOIM,
    MEASURE_NOIA,
    MEASURE_NOM,
    MEASURE_NOMNAMM,
    MEASURE_NOCON,
    MEASURE_NODM,
    MEASURE_NOPM,
    MEASURE_NOPRM,
    MEASURE_NOPLM,
    MEASURE_NOAMM,
    MEASURE_NOCS,
    MEASURE_NOFL,
    MEASURE_NOI,
    MEASURE_NOAC,
    MEASURE_LOCM,
    MEASURE_CBO,
    MEASURE_RFC,
    MEASURE_FANIN,
    MEASURE_FANOUT,
    MEASURE_CALLSIN,
    MEASURE_CALLSOUT,
    MEASURE_DEPENDS,
    MEASURE_DEPENDSBY,
    MEASURE_ATFD,
    MEASURE_CFNAMM,
    MEASURE_DAC,
    MEASURE_NOMCALL,
    MEASURE_DIT,
    MEASURE_DITALL,
    MEASURE_NOC,
    MEASURE_NOPA,
    MEASURE_NIM,
    MEASURE_NMO,
    MEASURE_NOII,
    MEASURE_TOKENS, /* and one after it for each further TokenCount */
    CLASS_MEASURES = MEASURE_TOKENS + TOKEN_COUNTS,
} Measure;

typedef enum {
    STATISTIC_TOTAL,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_AVG,
    STATISTIC_SD,
    STATISTIC_LOG,
    STATISTICS
} Statistic;

typedef enum { SCOPE_METHOD, SCOPE_CLASS, SCOPE_PACKAGE, SCOPE_PROJECT } MetricScope;

/* The strings last as long as the program. */
typedef struct {
    const char *name;      /* "CSCC_MAX" */
    const char *attribute; /* size, complexity, cohesion, coupling, visibility, inheritance or lexicon */
    const char *meaning;
    MetricScope scope;
    Measure measure;
    Statistic statistic;
    bool without_accessors;
} MetricColumn;

/* Returns the MetricColumn of a class's row, in order: the class's own, its package's, its project's. */
GArray *metrics_class_columns(void);

/* Returns the MetricColumn of a method's row. */
GArray *metrics_method_columns(void);

/* Tells whether the metric is measured in the language of the class. Python has the core ones alone. */
bool metric_applies(const MetricColumn *column, const SourceClass *class);
