/* What each record of a probe means. It is private to runners/probe_stream.c. */
#pragma once

#include "runners/probe_stream.h"

/* What a probe's id stands for: the catalog's ids plus 1, so that 0 is HIT_IGNORED. */
typedef struct {
    uint32_t line, branch;
} Meaning;

typedef struct {
    TestRecord *record;
    int64_t started;
    double limit, grace;
    char *whole; /* the name of the test of which this is a case, or NULL */
    bool hung;
    GString *output; /* or NULL */
} OpenTest;

struct ProbeStream {
    char *stem, *path;
    ProbeTarget *target;
    off_t offset;
    size_t line_number;
    GString *unread;
    GArray *meanings;
    uint32_t base;
    GHashTable *open; /* key to OpenTest */
    pid_t process, waiter;
};

/* Acts on one line, which is taken apart in place. */
bool probe_read_record(ProbeStream *self, char *line, GError **error);

void probe_add_hit(const ProbeStream *self, TestRecord *record, uint64_t id, uint64_t count);

/* Gives a test that has ended to the sink. */
bool probe_save_test(ProbeStream *self, OpenTest *test, GError **error);
