/* Functions' names as people know them. */
#pragma once

/* A function's qualified name, from the linker's. */
char *readable_name(const char *linker_name);

/* Drops a signature's template arguments, parameters and return type, so that all instances read alike. */
char *bare_name(const char *signature);
