/* The linker sends Unity's RUN_TEST here. */
#include "cases.h"

void __real_UnityDefaultTestRun(void (*test)(void), const char *name, int line);

void __wrap_UnityDefaultTestRun(void (*test)(void), const char *name, int line) {
    if (takes_case()) {
        __real_UnityDefaultTestRun(test, name, line);
    }
}
