/* Functions' names as people know them. */
#pragma once

/* A function's qualified name, from the linker's. */
char *readable_name(const char *linker_name);

/* Drops a signature's template arguments, parameters and return type, so that all instances read alike. */
char *bare_name(const char *signature);

/* The same with all of them; a C function's name stays as it is. */
char *demangled_name(const char *linker_name);

typedef enum {
    FRAMEWORK_NONE,
    FRAMEWORK_GOOGLETEST,
    FRAMEWORK_CATCH2,
    FRAMEWORK_DOCTEST,
    FRAMEWORK_BOOST
} Framework;

/* The C++ framework of which this function is a test case. */
Framework symbol_framework(const char *symbol);
