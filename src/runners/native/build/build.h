/* An instrumented build. It is made in a copy of the project, so that nothing which the project's scripts
 * write can reach the user's own files. */
#pragma once

#include "runners/native/build/origins.h"
#include "runners/runner.h"

typedef struct Build Build;

/* Appends to `line` the shell commands, for the project's root, that bring the user's own build up to date,
 * each followed by its `&&`. `programs` are the paths of those that a test needs. */
typedef void (*OwnSteps)(const Build *build, const GPtrArray *programs, GString *line);

struct Build {
    const RunJob *job;
    Catalog *catalog;   /* takes the lines: the job's, or a spare one while a variant is tried */
    char *folder;       /* the copy */
    char *tree;         /* where in it the build system works; may be the copy itself */
    char **environment; /* for the build and for the tests */
    bool is_experiment; /* the tests have been run before, so the user has heard how they are built */
    int64_t deadline;   /* as a Variant's */
    GHashTable *spared; /* not owned; the paths of the test programs that need not be built, or NULL */
    Origins *origins;
    struct Macros *macros; /* not owned; NULL unless lines are being recorded */
    GPtrArray *siblings;
    char **arguments; /* with which the build system configures it, or NULL */
    char *own_tree;   /* the user's counterpart of `tree`, which need not exist yet */
    OwnSteps own_steps;
};

typedef struct {
    const char *name;  /* of the copy's folder */
    const char *place; /* of the tree, from the root; or NULL */

    /* Whatever cannot change without starting afresh. The copy is emptied if this, the compilers or the probe
     * differ from last time. */
    const char *settings;

    OwnSteps own_steps;
    const char *own_tree; /* the user's build folder; NULL if it is, or would be, at `place` */

    const char *c_compiler, *cxx_compiler; /* commands to use unless $CC and $CXX are set; may be NULL */
} BuildPlan;

Build *build_open(const RunJob *job, const BuildPlan *plan, GError **error);
void build_free(Build *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* How the copy differs from the one that was last built. */
typedef struct {
    GPtrArray *written; /* paths from the root */
    bool has_scripts;   /* a build script is among them */
    bool has_added, has_removed;
    bool is_unknown; /* anything may differ */
} Changes;

void changes_clear(Changes *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Changes, changes_clear)

static inline bool changes_any(const Changes *self) {
    return self->written->len > 0 || self->has_removed || self->is_unknown;
}

/* Brings the copy up to date with the project and the files of `variant`, which may be NULL. Set the mark
 * "settled" once the build has dealt with the changes, even by failing. */
bool build_refresh(Build *self, const Variant *variant, Changes *changes, GError **error);

/* A mark is a fact about the copy that outlasts the run. */
bool build_is_marked(const Build *self, const char *name);
void build_set_mark(const Build *self, const char *name, bool on);

/* Tells whether the stand-ins have left this note (agents/c/compiler.sh), and removes it. `text` may be NULL.
 */
bool build_take_note(const Build *self, const char *name, char **text);

/* Runs a step in the copy, with its output in the log. If it fails, the error is that of build_fail. */
bool build_step(const Build *self, const char *what, const char *const *argv, GError **error);

/* Sets a red error: "`what` failed", the compiler's first complaint in `output`, and the end of the log. */
bool build_fail(const Build *self, const char *what, const char *output, GError **error);

/* A text with the copy in place of the project's folder, and the usual compilers' names in place of their
 * paths. */
char *build_relocate(const Build *self, const char *original);

/* The user's file of which `path` is the copy; else `path` itself. */
char *build_original_path(const Build *self, const char *path);

/* `path` as the user would type it in the project's root. */
const char *build_short_path(const Build *self, const char *path);

/* `text` with the paths of the project's files, and of their copies, spelt from the root. */
char *build_shorten_paths(const Build *self, const char *text);

/* The user's own build folder, which holds the file `marker`; the latest of several. NULL if there is none.
 */
char *build_find_users(const char *root, const char *marker);

/* Where to build, from the root: in the place of the user's own build folder, which may be NULL, so that
 * paths such as ../tests/data hold good; or else in "build". */
char *build_place(const char *root, const char *users);

/* Appends the words of --configure. */
bool build_add_configure_words(const RunJob *job, GPtrArray *words, GError **error);

/* The arguments that the user gave to `tool` after `--`, or NULL if that is not the command. */
char *const *command_arguments(const RunOptions *options, const char *tool);

/* The value of an option among `words`, which may be NULL, as in "-C x", "-Cx" or "--dir=x"; or NULL. */
const char *command_option(char *const *words, const char *name);
