/* The package of a source file in Java, Kotlin, Scala or Groovy. */
#pragma once

/* Returns the package's dotted name, or NULL if the text declares none. */
char *package_declared_in(const char *text);
