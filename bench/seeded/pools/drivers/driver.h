/* What the drivers share. The first line of an input holds its options, and the rest is the program's text.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER_MOST_TEXT 16384

/* Runs the program on standard input. `words` are the options, in the form of main's arguments. */
int drive(int count, char **words);

/* Returns N if the options hold `name=N`, 1 if they hold `name`, and otherwise `fallback`. */
int option(char **words, const char *name, int fallback);

/* Reads the rest of the input into `text`, ends it with a zero and returns its length. */
size_t read_text(char text[DRIVER_MOST_TEXT]);

/* Tells whether two words are equal. */
bool is(const char *word, const char *other);
