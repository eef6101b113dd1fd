/* An output is a folder of the project that was on a class path in the recorded run: the classes and
 * resources that the build made of one folder of sources. This finds the output of each file, without the
 * build tool. */
#pragma once

#include "runners/jvm/launches.h"

typedef struct {
    char *folder;            /* from the root */
    const JvmLaunch *launch; /* whose class path its sources compile against */
    GPtrArray
        *source_roots; /* the folders of its top packages, from the root; each empty or ending in a slash */
    unsigned java_version; /* that its classes were compiled for, or 0 if it has none of Java */
    bool has_parameter_names;
} JvmOutput;

/* Returns the JvmOutputs, each after those that it depends on. */
GPtrArray *jvm_outputs_find(const JvmProject *project, const JvmLaunches *launches);

/* The class path of a launch, with the folders from which the project packed a jar put before that jar. */
GPtrArray *jvm_outputs_class_path(const JvmLaunch *launch, const char *root);

/* Returns the part of a Java file's path below the source root, as in "a/b/C.java"; NULL if it is not this
 * output's. */
const char *jvm_output_place_of(const JvmOutput *self, const char *source);

/* Returns the path of the copy that the build made of a resource, from the root; or NULL. */
char *jvm_outputs_copy_of(const GPtrArray *outputs, const char *root, const char *resource);
