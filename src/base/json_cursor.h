/* Walks a JSON file once, without building it in memory. Coverage files come by the gigabyte, and most of
 * their content is skipped; Jansson, which makes a node of every number, is for all other JSON.
 *
 * The caller reads or skips each value in turn. After the first fault every loop ends and every value is
 * zero, so the only check needed is json_cursor_finish. */
#pragma once

#include "base/error.h"

typedef struct JsonCursor JsonCursor;

JsonCursor *json_cursor_open(const char *path, GError **error);

/* Frees the cursor and its strings, and tells whether the whole file was read without a fault. */
bool json_cursor_finish(JsonCursor *self, GError **error);

/* Loops over the members of the object, or the items of the array, at the cursor. Neither may be left early.
 */
#define JSON_EACH_MEMBER(cursor, key)                                                                        \
    for (const char *key = json_cursor_key(cursor, true); key; key = json_cursor_key(cursor, false))
#define JSON_EACH_ITEM(cursor)                                                                               \
    for (bool more = json_cursor_item(cursor, true); more; more = json_cursor_item(cursor, false))

const char *json_cursor_key(JsonCursor *self, bool first);
bool json_cursor_item(JsonCursor *self, bool first);

/* Valid until json_cursor_finish. */
const char *json_cursor_string(JsonCursor *self);

/* A number without its fraction; true is 1, and false, null and negative numbers are 0. */
uint64_t json_cursor_count(JsonCursor *self);

/* Reads an array of such numbers: its first `size` into `counts`, padded with zeros. */
void json_cursor_counts(JsonCursor *self, uint64_t *counts, size_t size);

void json_cursor_skip(JsonCursor *self);

/* Whether another value follows the last at the top level, as in a file of several documents. */
bool json_cursor_has_more(JsonCursor *self);

/* Records a fault at the current line, unless there already is one. */
void json_cursor_fail(JsonCursor *self, const char *cause);
