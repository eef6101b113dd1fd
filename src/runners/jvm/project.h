/* A JVM project, and the way in which its own test command gets the agent of agents/jvm into each JVM that
 * runs tests. Each build tool has its way in, which leaves the project's own JVM options as they are. */
#pragma once

#include "runners/jvm/constants.h"
#include "runners/jvm/sources.h"
#include "runners/probe.h"

#define JVM_LENIENT_OPTION "-Dmaven.test.failure.ignore=true"

typedef enum { JVM_MAVEN, JVM_GRADLE, JVM_OTHER } JvmTool;

typedef struct {
    const RunJob *job;
    JvmTool tool;
    JvmSources *sources;
    JvmConstants *constants;
    char *agent;                 /* the path of its jar */
    char *launches;              /* the folder in which each test JVM of the recorded run describes itself */
    char *shown;                 /* the command as the user would type it */
    char *settings;              /* that, and the text of the build scripts */
    GPtrArray *argv;             /* the command, with the options that attach the agent */
    char **environment;          /* for the command; JAVA_TOOL_OPTIONS may attach the agent */
    bool is_made_lenient;        /* as in ProbeCommand */
    bool has_parallel_tests;     /* as far as the agent has seen */
    bool is_judged_side_by_side; /* they passed in turn, so the command can fail only by running them together
                                  */
} JvmProject;

/* Tells whether the command, or else the files in the root, are those of a JVM project. */
bool jvm_project_detect(const RunOptions *options);

JvmProject *jvm_project_open(const RunJob *job, GError **error);
void jvm_project_free(JvmProject *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JvmProject, jvm_project_free)

/* Tells whether the command or a build script matches the regular expression. */
bool jvm_project_mentions(const JvmProject *self, const char *pattern);
