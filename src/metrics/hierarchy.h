/* What a class inherits: its ancestors, and its members and theirs by name. */
#pragma once

#include "source/model.h"

/* Ancestors past this many are not followed. */
enum { HIERARCHY_MAX_ANCESTORS = 256 };

/* Indexes the class's own methods and fields, and leaves room for its inner classes. */
void hierarchy_index_members(SourceClass *class, Arena *arena);

/* Adds `inner` to the members of its outer class. */
void hierarchy_index_inner(const SourceClass *inner);

/* Sets `class->ancestors` from the supertypes resolved so far. Cycles do no harm. */
void hierarchy_list_ancestors(SourceClass *class, Arena *arena);

/* Tells whether `class` is `ancestor` or inherits from it. */
bool hierarchy_is_a(const SourceClass *class, const SourceClass *ancestor);

/* Each returns the class's own or inherited member of that name, or NULL. */
const SourceClass *hierarchy_find_inner(const SourceClass *class, Name name);
const SourceVariable *hierarchy_find_field(const SourceClass *class, Name name);

/* Returns the first of the class's own methods of that name, or of its constructors where `name` is NULL.
 * `overload` leads to the others. */
const SourceMethod *hierarchy_own_methods(const SourceClass *class, Name name);

/* Returns the own or inherited method (the own constructor, where `name` is NULL) that fits the arguments
 * best, or NULL if none takes so many. The arguments are the resolved nodes from `first` up to `end`; where
 * `first` is NULL, any number fits. */
const SourceMethod *hierarchy_choose_method(const SourceClass *class, Name name, const Code *first,
                                            const Code *end);

/* Returns how many methods the class declares for its descendants. */
unsigned hierarchy_count_inheritable(const SourceClass *class);

/* Returns the nearest method that `method` overrides, or NULL. */
const SourceMethod *hierarchy_find_overridden(const SourceMethod *method);

#define EACH_ANCESTOR(ancestor, class)                                                                       \
    for (const SourceClass *const *link_ = (class)->ancestors, *ancestor; (ancestor = *link_); link_++)
