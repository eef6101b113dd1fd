/* The syntax layer has a grammar for Java alone, but the four languages spell this clause alike. Scala may
 * have several clauses, each within the one before. */
#include "source/java/package.h"

#include <glib.h>

/* What may stand before the clause: a byte order mark, space, a comment, a `#!` line or an annotation. */
#define PREAMBLE "\\xEF\\xBB\\xBF|[\\s;]|(?s:/\\*.*?\\*/)|(?://|#!).*|@[\\w:.]+(?:\\([^)]*\\)|\\[[^]]*\\])?"
#define CLAUSE "\\G(?:" PREAMBLE ")*+package\\s+(?!object\\s)([\\w.`\\x80-\\xFF]+)"

char *package_declared_in(const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(CLAUSE, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) package = g_string_new(NULL);
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_string_append_printf(package, "%s%s", package->len ? "." : "", name);
    }
    g_string_replace(package, "`", "", 0);
    return package->len ? g_strdup(package->str) : NULL;
}
