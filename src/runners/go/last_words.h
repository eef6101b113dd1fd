/* Reads what a Go process printed as it died: of a panic outside the test's goroutine, a fatal error, or a
 * time-out. */
#pragma once

#include "spectrum/test_record.h"

/* Gives the record a message and a stack. Returns false if the text tells of no such death. */
bool go_read_last_words(const char *text, TestRecord *record);
