/* Runs the tests of a JVM project under a variant, by the fastest way that gives the build tool's verdicts.
 */
#pragma once

#include "runners/jvm/launches.h"

typedef struct JvmVariants JvmVariants;

/* Takes over `launches`. */
JvmVariants *jvm_variants_new(JvmProject *project, JvmLaunches *launches);
void jvm_variants_free(JvmVariants *self);

/* As a Runner's `run`. */
bool jvm_variants_run(JvmVariants *self, const TestSelection *tests, const Variant *variant, TestSink *sink,
                      GError **error);
