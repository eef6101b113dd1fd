#include "mock_unity_test.h"

#include <stdio.h>

int failures;

void UnityDefaultTestRun(void (*test)(void), const char *name, int line) {
    int before = failures;
    test();
    printf("unity_test.c:%d:%s:%s\n", line, name, failures > before ? "FAIL: Expected TRUE" : "PASS");
}
