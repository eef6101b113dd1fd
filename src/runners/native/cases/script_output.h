/* What a script printed around the programs that it started: where each start lies in that text, and which
 * verdicts are the script's own rather than those programs'. */
#pragma once

#include "runners/native/cases/case.h"
#include "runners/native/cases/output.h"

typedef struct {
    VerdictLine said;
    size_t end; /* in the output */
} ScriptLine;

typedef struct {
    const Observer *observer;
    const Case *whole;
    size_t length;
    bool has_positions;
    GHashTable *inner; /* the lines that the starts printed themselves */
    GArray *lines;     /* the script's own verdicts */
} ScriptOutput;

ScriptOutput script_read(const Observer *observer, const Case *whole);
void script_clear(ScriptOutput *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScriptOutput, script_clear)

Start *script_start(const ScriptOutput *self, unsigned index);

/* Of that start in the output; the output's end for an index past the last. */
size_t script_position(const ScriptOutput *self, unsigned index);

/* The script's own lines from `first` up to `end`. */
char *script_own_text(const ScriptOutput *self, size_t first, size_t end);

/* Where programs run side by side, the verdict that follows a start may name another. */
bool script_is_out_of_order(const ScriptOutput *self);

/* Tells whether the program, or a file that it was given, has this name but for its folder and extension. */
bool start_is_named_by(const char *name, const Start *start);
