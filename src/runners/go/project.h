/* A Go project: its toolchain, its modules and its test command. */
#pragma once

#include "runners/runner.h"

typedef struct {
    const RunJob *job;
    char *program;      /* the `go` that is to be run */
    char *goroot;       /* where its standard library lies */
    char **environment; /* for the command */
    GPtrArray *argv;    /* the command */
    char *shown;        /* the same, as the user would type it */
    GPtrArray *flags;   /* those that the command gives to `go test`; NULL where it is some other program */
    bool has_race_detector;
    bool reaches_outside; /* it needs modules beside the root, so it cannot be built in a copy */
} GoProject;

bool go_project_detect(const RunOptions *options);

GoProject *go_project_open(const RunJob *job, GError **error);
void go_project_free(GoProject *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GoProject, go_project_free)

/* The paths below `folder` of the files that `go` could read and whose names end in `ending`, in byte order.
 */
GPtrArray *go_list_files(const char *folder, const char *ending);

/* Returns a shell command that tests one package, given by its folder, with the project's flags. `pattern` is
 * for -run, or NULL. */
char *go_project_package_command(const GoProject *self, const char *package, const char *pattern);
