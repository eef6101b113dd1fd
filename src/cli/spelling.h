/* Finds the name that a user probably meant to type. */
#pragma once

/* "; did you mean 'PREFIXNAME'?" for the closest of `names`, which ends in NULL; "" where none is close. */
char *spelling_hint(const char *const *names, const char *prefix, const char *typed);
