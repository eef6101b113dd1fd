/* The model file: a signature, a format version and a checksum, then the model as one little-endian GVariant.
 */
#pragma once

#include "learn/model.h"

GBytes *model_encode(const Model *model);

/* Fails, naming `path`, if the bytes are no model, are damaged, come from a later release, or hold a model
 * whose purpose is not `purpose`. Whatever it accepts is safe to predict with. */
Model *model_decode(const void *bytes, size_t size, const char *purpose, const char *path, GError **error);

Model *model_load(const char *path, const char *purpose, GError **error);

/* Fails if `path` holds something other than a model, which saving would destroy. */
bool model_check_destination(const char *path, GError **error);

/* Writes the file whole or not at all, after the check above. */
bool model_save(const Model *model, const char *path, GError **error);
