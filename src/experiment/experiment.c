/* The steps that all experiments share. */
#include "experiment/experiment.h"

#include "base/process.h"

bool experiment_must_stop(const Experiment *self) {
    return g_get_monotonic_time() >= self->deadline || process_interrupted(NULL);
}

GHashTable *experiment_try(const Experiment *self, const GPtrArray *names, Variant variant, GError **error) {
    if (experiment_must_stop(self)) {
        fail(error, "the time for experiments is up");
        return NULL;
    }
    g_autoptr(TestSelection) tests = selection_only(names);
    variant.deadline = variant.deadline ? MIN(variant.deadline, self->deadline) : self->deadline;
    return session_try(self->session, tests, &variant, error);
}
