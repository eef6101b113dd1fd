/* A command, and one call of it: its options, operands, output and feedback. */
#pragma once

#include "base/error.h"
#include "base/feedback.h"
#include "report/output.h"

typedef struct Invocation Invocation;

typedef struct {
    const char *name;
    const char *operands; /* as --help shows them */
    const char *summary;
    const char *details;  /* sentences, one a line, that --help and the manual add to the summary; or NULL */
    const char *examples; /* a command a line */
    unsigned formats;     /* the Formats that --format takes; 0 where it has no such option */
    /* Calls invocation_parse first. Returns false with `error` set for bad usage or input. */
    bool (*run)(Invocation *call, GError **error);
} Command;

struct Invocation {
    const Command *command;
    char **operands; /* those before any "--"; ends in NULL */
    size_t operand_count;
    char **trailing; /* the words after "--", or NULL */
    Output output;   /* standard output, with --format and --top */
    Feedback *feedback;
    bool gate_failed; /* set by the command, for exit status 1 */

    /* Private. */
    GOptionContext *context;
    GArray *options;
    bool only_describes;
};

/* Cuts `words` short at the first "--", and returns what followed it; NULL where there is none. */
GStrv split_trailing(GStrv words);

/* `arguments` begins with the command's name. */
Invocation *invocation_new(const Command *command, char **arguments, Feedback *feedback);
void invocation_free(Invocation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

/* Adds a list of options. Declare text as G_OPTION_ARG_FILENAME, which takes any bytes in any locale. */
void invocation_add_options(Invocation *self, const GOptionEntry *entries);

/* Reads the options and checks the number of operands. With --help, prints it and exits. */
bool invocation_parse(Invocation *self, size_t min_operands, size_t max_operands, GError **error);

/* An option as the manual, the completions and the project file see it. */
typedef struct {
    char *name;
    char letter; /* or 0 */
    char *description;
    char *placeholder; /* NULL where it takes no value */
    bool repeats;
} OptionInfo;

/* The command's options, as OptionInfo. The command is run as far as its invocation_parse. */
GArray *command_options(const Command *command);

/* NULL where `options` has none of that name. */
const OptionInfo *options_find(const GArray *options, const char *name);

/* "; did you mean 'NAME'?" for the option most like `name`, or "". */
char *options_spelling_hint(const GArray *options, const char *prefix, const char *name);
