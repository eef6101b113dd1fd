/* Files that the build put into the program; see cmake/Embed.cmake. The bytes end in an uncounted NUL. */
#pragma once

#include <stddef.h>

#define EMBEDDED_DECLARE(name) extern const char embedded_##name[], embedded_##name##_end[]
#define EMBEDDED(name) embedded_##name
#define EMBEDDED_SIZE(name) ((size_t)(embedded_##name##_end - embedded_##name))
