/* Labelling classes by running EvoSuite on each. */
#pragma once

#include "base/feedback.h"
#include "source/project.h"
#include "testability/labels.h"

typedef struct {
    const char *jar;
    const char *classpath; /* NULL: where Maven or Gradle leaves the classes */
    const char *java_home; /* NULL: the `java` on the PATH */
    const char *folder;    /* keeps the result of each run, so that none is repeated */
    const char *project;
    unsigned runs; /* of each class, with the seeds 1, 2, ... */
    unsigned seconds;
    unsigned jobs;
} EvoSuiteOptions;

/* Labels each top-level class of `sources` that has code. A run that fails is warned of, and tried again by
 * the next call. Fails if the first few all do, or if the user interrupts. */
bool evosuite_label(const EvoSuiteOptions *options, const SourceProject *sources, Labels *labels,
                    Feedback *feedback, GError **error);
