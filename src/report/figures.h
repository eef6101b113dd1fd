/* The figures of the paper's analysis, as SVG. */
#pragma once

#include "learn/analysis.h"

typedef struct {
    const char *name; /* "dendrogram" */
    /* Returns the document, or NULL where the analysis has nothing for it. */
    char *(*draw)(const FeatureAnalysis *analysis);
} AnalysisFigure;

/* The last has no name. */
const AnalysisFigure *figures_list(void);
