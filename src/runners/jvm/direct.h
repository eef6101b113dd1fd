/* Runs tests in a copy of the project, in a JVM that we start as the build tool did (launches.h). */
#pragma once

#include "runners/jvm/launches.h"

typedef struct JvmDirect JvmDirect;

/* `folder` is the copy. */
JvmDirect *jvm_direct_new(JvmProject *project, const JvmLaunch *launch, const char *folder);
void jvm_direct_free(JvmDirect *self);

/* `tests` lists tests of the launch. With `is_warm`, a JVM of an earlier call is used, which has the
 * libraries loaded. A test that cannot be started this way is just not reported. */
bool jvm_direct_run(JvmDirect *self, const TestSelection *tests, const Variant *variant, bool is_warm,
                    TestSink *sink, GError **error);
