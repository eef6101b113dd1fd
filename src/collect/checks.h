/* The checks before ranking: a run that cannot support a diagnosis is refused with its cause and remedy. */
#pragma once

#include "collect/recorder.h"

/* After the first pass: were there tests, and did they run the project's code? */
bool check_tests_ran(const RunJob *job, const Recorder *recorder, GError **error);

/* After the reruns: names the tests whose evidence is lost or doubtful. */
void check_doubtful_tests(const RunJob *job, const Recorder *recorder);
