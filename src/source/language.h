/* What the project reader needs of a programming language. Another language is another of these. */
#pragma once

#include <glib.h>

#include "source/model.h"

typedef struct Language {
    const char *extension;
    const char *root_class; /* the qualified names of the classes that the language itself relies on */
    const char *enum_class;
    const char *record_class;
    const char *type_class;
    const char *iterable_class;
    const char *literal_classes[LITERAL_KINDS];

    /* A reader serves one thread, for any number of files. */
    void *(*reader_new)(Names *names);
    void (*reader_free)(void *reader);

    /* Fills in `file` from `length` bytes of `text`, however broken they are. */
    void (*read)(void *reader, SourceFile *file, const char *text, size_t length);

    /* Returns the classes of the standard library as a list, with their types already resolved. */
    SourceClass *(*load_library)(Names *names, Arena *arena);
} Language;

extern const Language java_language;
