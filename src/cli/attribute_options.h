/* The options that say where a run's attributes come from and how rules are learnt from them, for every
 * command that diagnoses. */
#pragma once

#include "cli/command.h"
#include "rules/rules.h"

/* Declare as `g_auto(AttributeOptions) options = {0}`. */
typedef struct {
    AttributeSources sources;
    RuleOptions rules; /* valid after attribute_options_check */

    /* Private: as GLib reads them. */
    int min_tests, min_leaf;
    gboolean derive, unpruned;
} AttributeOptions;

/* Adds --attributes, --categories, --inputs and --derive. */
void attribute_options_add_sources(AttributeOptions *self, Invocation *call);

/* Adds those, and the limits of rules. */
void attribute_options_add(AttributeOptions *self, Invocation *call);

void attribute_options_clear(AttributeOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AttributeOptions, attribute_options_clear)

/* Checks the limits, and that the files exist. Call it after invocation_parse, before any slow work. */
bool attribute_options_check(AttributeOptions *self, GError **error);

/* The attributes of `spectrum`; they may have no columns. NULL only with `error` set. */
Attributes *attribute_options_gather(AttributeOptions *self, const Spectrum *spectrum, Feedback *feedback,
                                     GError **error);
