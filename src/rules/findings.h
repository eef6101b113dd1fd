/* All that `faultline rules` reports: when the tests fail, and how far that can be trusted. */
#pragma once

#include "rules/contrast.h"
#include "rules/rules.h"

enum { FINDING_LINES = 3 };

typedef struct {
    RuleOptions rules;
    size_t folds; /* 0 for no cross-validation */
    bool leaves;  /* list the tree's Fail leaves as they are, not simplified */
} FindingOptions;

/* A Fail rule, or a contrast that explains failing tests which no rule does. */
typedef struct {
    char *text;
    GArray *conditions;
    size_t tests, failing; /* that meet the conditions; for a contrast, among those compared */
    size_t compared;       /* a contrast's passing tests, whether they meet the conditions or not; else 0 */
    bool siblings;         /* those were siblings of the failing ones */
    double chance;         /* as in Contrast */
    bool selected;         /* within RUBAR's limits */
    uint32_t example;      /* the failing test that runs the least code */
    uint32_t lines[FINDING_LINES]; /* the elements most particular to its failing tests */
    size_t line_count;
} Finding;

typedef struct {
    const Spectrum *spectrum;
    const Attributes *attributes;
    C45Node *tree;
    GArray *list;                        /* of Finding */
    size_t explained;                    /* failing tests that meet some finding */
    size_t selected_fail, selected_pass; /* leaves that RUBAR uses */
    size_t folds;                        /* 0 if there was no cross-validation */
    size_t confusion[2][2];              /* by true and by predicted Outcome */
} Findings;

/* Borrows `spectrum` and `attributes`. */
Findings *findings_new(const Spectrum *spectrum, const Attributes *attributes, FindingOptions options);
void findings_free(Findings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

/* Of the Fail class, under cross-validation. Precision is 0 where no failure was predicted. */
double findings_precision(const Findings *self);
double findings_recall(const Findings *self);
