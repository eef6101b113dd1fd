/* Name resolution over a whole project. */
#pragma once

#include "metrics/scope.h"

/* Sets every field of the model that is marked "resolved". Call it once. */
void resolve_project(SourceProject *project);

/* The last step of that: resolves the bodies in the scope's file, once all signatures are. */
void resolve_bodies(Scope *scope, const struct Language *language);

/* The part of resolve_project for the Python files. */
void resolve_python(SourceProject *project);
