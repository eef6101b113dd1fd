/* The part of the probe that only programs have. It cuts the counters wherever a case may begin or end, and
 * leaves it to faultline to decide which cuts those are. exchange.h has the protocol. */
#pragma once

#include "probe.h"

#define EXPORTED __attribute__((visibility("default"), weak))

/* Tells whether this process is to be cut at all. */
bool faultline_cuts(void);

/* Makes a cut that ends in `event`, unless `budget` has run out, and takes its cost from the budget. */
void faultline_cut(Event event, const void *data, size_t size, long *budget);

/* A budget is in cuts of a small program. Each so many bytes of counters cost one more. */
enum { BYTES_PER_CUT = 2 << 20 };

/* Keeps text that the program has printed, and cuts after each line that may be a verdict. */
void faultline_note_printed(const char *text, size_t length);

/* Tells whether more of that text is wanted. */
bool faultline_wants_text(void);
