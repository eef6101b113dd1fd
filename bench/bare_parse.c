/* Parses the Java files named in a list, one a line, with tree-sitter as it comes, and does nothing else. */
#include <glib.h>
#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_java(void);

int main(int count, char **arguments) {
    g_autofree char *list = NULL;
    if (count != 2 || !g_file_get_contents(arguments[1], &list, NULL, NULL)) {
        return 2;
    }
    g_auto(GStrv) paths = g_strsplit(g_strstrip(list), "\n", -1);
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_java());
    for (char **path = paths; *path; path++) {
        g_autofree char *text = NULL;
        size_t length = 0;
        if (!g_file_get_contents(*path, &text, &length, NULL)) {
            return 2;
        }
        ts_tree_delete(ts_parser_parse_string(parser, NULL, text, length));
    }
    ts_parser_delete(parser);
    return 0;
}
