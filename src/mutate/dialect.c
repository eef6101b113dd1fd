/* The table of dialects. C++ shares the row of C, and TypeScript that of JavaScript. */
#include "mutate/dialect.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SIGNS_OF_C .negation = "!$", .and = " && ", .or = " || "

static const Dialect python = {
    .negation = "not $",
    .and = " and ",
    .or = " or ",
    .yes = "True",
    .no = "False",
    .null = "None",
    .is_null = "$ is None",
    .is_not_null = "$ is not None",
    .open_if = "if $:",
    .end = "",
    .throw = "raise $",
    .edge_cases =
        LIST("not $", "$ is None", "not isinstance($, str)", "isinstance($, str)", "$ < 0", "len($) == 1",
             "isinstance($, bytes)", "not isinstance($, (list, tuple))", "isinstance($, bool)"),
    .defaults = LIST("None", "False", "\"\"", "[]", "0", "True", "NotImplemented", "{}"),
    .wrappers = LIST("list($)", "str($)", "$.strip()", "$.lower()", "int($)", "abs($)", "$.copy()",
                     "tuple($)", "sorted($)", "len($)", "bool($)", "float($)", "max($, 0)", "repr($)",
                     "$.upper()", "round($)", "iter($)", "set($)", "$[0]"),
    .relatives =
        LIST("min max", "any all", "strip lstrip rstrip", "find rfind index", "split rsplit",
             "partition rpartition", "startswith endswith", "lower upper casefold", "append extend",
             "add update", "match fullmatch search", "keys values items", "get pop setdefault",
             "remove discard", "floor ceil round trunc", "int float round", "str repr",
             "list tuple set sorted", "copy deepcopy", "isdigit isdecimal isalpha isalnum", "ljust rjust",
             "pop popleft", "append appendleft", "bisect_left bisect_right", "encode decode",
             "zip zip_longest", "isinstance issubclass", "sorted reversed", "sum len"),
};

static const Dialect c = {
    SIGNS_OF_C,
    .yes = "1",
    .no = "0",
    .null = "0",
    .is_null = "!$",
    .is_not_null = "$",
    .open_if = "if ($) {",
    .close_if = "}",
    .end = ";",
    .has_types = true,
    .edge_cases = LIST("!$", "$ < 0", "!*$"),
    .defaults = LIST("0", "-1", "1"),
    .wrappers = LIST("abs($)"),
    .relatives = LIST(
        "min max", "MIN MAX", "fmin fmax", "floor ceil round", "strchr strrchr", "strcmp strcasecmp",
        "memcpy memmove", "strspn strcspn", "tolower toupper", "isalpha isalnum isdigit", "front back",
        "begin end", "find rfind", "push_back push_front", "pop_back pop_front", "lower_bound upper_bound",
        "any_of all_of none_of", "size capacity", "find_first_of find_last_of", "min_element max_element"),
};

static const Dialect java = {
    SIGNS_OF_C,
    .yes = "true",
    .no = "false",
    .null = "null",
    .is_null = "$ == null",
    .is_not_null = "$ != null",
    .open_if = "if ($) {",
    .close_if = "}",
    .end = ";",
    .throw = "throw new $",
    .has_types = true,
    .edge_cases = LIST("$ == null", "$.isEmpty()", "$ == 0", "$ < 0", "$.length == 0"),
    .defaults = LIST("null", "false", "0", "\"\"", "true", "-1"),
    .wrappers = LIST("$.trim()", "Math.abs($)", "$.toLowerCase()", "$.clone()"),
    .relatives =
        LIST("min max", "floor ceil round", "indexOf lastIndexOf", "startsWith endsWith contains",
             "equals equalsIgnoreCase", "toLowerCase toUpperCase", "anyMatch allMatch noneMatch",
             "put putIfAbsent", "peek poll pop", "isEmpty isBlank", "addFirst addLast", "getFirst getLast",
             "getKey getValue", "matches find", "replace replaceAll replaceFirst", "isBefore isAfter"),
};

static const Dialect javascript = {
    SIGNS_OF_C,
    .yes = "true",
    .no = "false",
    .null = "null",
    .is_null = "$ == null",
    .is_not_null = "$ != null",
    .open_if = "if ($) {",
    .close_if = "}",
    .end = ";",
    .throw = "throw new $",
    .edge_cases = LIST("!$", "$ == null", "$.length === 0", "$ < 0", "typeof $ === 'string'"),
    .defaults = LIST("null", "false", "''", "[]", "0", "true"),
    .wrappers = LIST("String($)", "Number($)", "$.trim()", "$.toLowerCase()", "$.slice()", "Math.abs($)",
                     "Math.floor($)", "(await $)"),
    .relatives =
        LIST("min max", "floor ceil round trunc", "indexOf lastIndexOf", "startsWith endsWith includes",
             "some every", "toLowerCase toUpperCase", "push unshift", "pop shift", "slice splice",
             "replace replaceAll", "keys values entries", "trim trimStart trimEnd", "padStart padEnd",
             "find filter findIndex", "map flatMap forEach", "parseInt parseFloat"),
};

static const Dialect go = {
    SIGNS_OF_C,
    .yes = "true",
    .no = "false",
    .null = "nil",
    .is_null = "$ == nil",
    .is_not_null = "$ != nil",
    .open_if = "if $ {",
    .close_if = "}",
    .end = "",
    .has_types = true,
    .edge_cases = LIST("$ == nil", "len($) == 0", "$ == 0"),
    .defaults = LIST("nil", "false", "0", "\"\""),
    .wrappers = LIST("strings.TrimSpace($)"),
    .relatives = LIST("min max", "Min Max", "Floor Ceil Round", "Index LastIndex",
                      "HasPrefix HasSuffix Contains", "len cap"),
};

static const Dialect rust = {
    SIGNS_OF_C,
    .yes = "true",
    .no = "false",
    .null = "None",
    .is_null = "$.is_none()",
    .is_not_null = "$.is_some()",
    .open_if = "if $ {",
    .close_if = "}",
    .end = ";",
    .has_types = true,
    .edge_cases = LIST("$.is_empty()", "$ == 0"),
    .defaults = LIST("None", "false", "0"),
    .wrappers = LIST("$.trim()"),
    .relatives =
        LIST("min max", "any all", "floor ceil round", "find rfind", "starts_with ends_with contains",
             "first last", "is_some is_none", "trim trim_start trim_end"),
};

const Dialect *dialect_of(SyntaxLanguage language) {
    static const Dialect *const dialects[SYNTAX_UNKNOWN] = {[SYNTAX_C] = &c,
                                                            [SYNTAX_CPP] = &c,
                                                            [SYNTAX_GO] = &go,
                                                            [SYNTAX_JAVA] = &java,
                                                            [SYNTAX_JAVASCRIPT] = &javascript,
                                                            [SYNTAX_PYTHON] = &python,
                                                            [SYNTAX_RUST] = &rust,
                                                            [SYNTAX_TYPESCRIPT] = &javascript,
                                                            [SYNTAX_TSX] = &javascript};
    return dialects[language];
}

char *dialect_fill(const char *template, const char *code) {
    g_auto(GStrv) around = g_strsplit(template, "$", -1);
    return g_strjoinv(code, around);
}
