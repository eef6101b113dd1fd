/* What the project reader needs of a programming language. Another language is another of these. */
#pragma once

#include <glib.h>

#include "source/model.h"

typedef struct Language {
    const char *extension;
    const char *root_class; /* Java: the qualified names of the classes that the language itself relies on */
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

    /* Java: returns the classes of the standard library as a list, with their types already resolved. */
    SourceClass *(*load_library)(Names *names, Arena *arena);
} Language;

extern const Language java_language, python_language;

/* Returns the language that a file's name ends in, or NULL. */
const Language *language_of(const char *path);

/* Tells whether the comments at the head of a file say that it is generated. */
bool source_says_generated(const char *header, size_t length);

static inline bool source_class_is_java(const SourceClass *self) {
    return !self->file || self->file->language == &java_language;
}
