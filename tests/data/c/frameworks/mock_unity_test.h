/* Stands in for Unity, which Debian does not package: its entry point, and the lines that it prints. */
extern int failures;
void UnityDefaultTestRun(void (*test)(void), const char *name, int line);

#define RUN_TEST(test) UnityDefaultTestRun(test, #test, __LINE__)
#define CHECK(condition) (failures += !(condition))
