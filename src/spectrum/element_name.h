/* Reads the source position out of the names that coverage tools give their elements. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    char *file;     /* NULL where the name holds none */
    char *function; /* likewise */
    uint32_t line;  /* 0 where the name holds none */
} Place;

/* Understands "src/a.c:12", "src/a.c:function:12", GZoltar's "org.x$Outer$Inner#method(int):12" and the older
 * "org.x.Outer$Inner#12". A Java class maps to the path of its outermost class, "org/x/Outer.java". */
Place element_name_parse(const char *name);

void place_clear(Place *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)
