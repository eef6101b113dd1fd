/* Remarks tied to places in the source, written as SARIF 2.1.0 or as a compiler's messages. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "report/output.h"

typedef struct {
    const char *id; /* "probable-bug" */
    const char *title;
    const char *help;
} AnnotationKind;

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING } Severity;

typedef struct {
    const char *path; /* NULL where the place has only a name */
    uint32_t line;    /* 0 where unknown */
    const char *name; /* of the place, for when there is no path */
} Spot;

typedef struct Annotations Annotations;

Annotations *annotations_begin(const Output *out, const AnnotationKind *kind);

/* Writes SARIF where that is the output's format, and frees `self`. */
void annotations_end(Annotations *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Annotations, annotations_end)

/* `rank` is its priority, from 0 to 100, or negative where there is none. */
void annotations_add(Annotations *self, Spot spot, Severity severity, double rank, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* A further place that belongs to the last remark. */
void annotations_relate(Annotations *self, Spot spot, const char *format, ...) G_GNUC_PRINTF(3, 4);
