/* Reads the project file, checks its sections and keys against the commands' own tables, and turns them into
 * options. */
#include "cli/project_file.h"

#include <string.h>

#include "base/input.h"
#include "cli/commands.h"
#include "table/text.h"

/* In [run], the words that would follow "--". */
#define COMMAND_KEY "command"

/* GLib's key files lack what people expect of an .ini file: comments after a value, quotes round it, and
 * names in any letter case. */
static void append_plain_line(GString *plain, const TextLines *lines) {
    g_autoptr(GString) line = g_string_new_len(lines->start, (gssize)lines->length);
    g_string_replace(line, "\u00a0", " ", 0);
    char *text = g_strchug(line->str);
    char *value = text + strcspn(text, "=");
    char quote = 0;
    for (char *at = text; *at; at++) {
        if (!quote && (at == text ? strchr("#;", *at) != NULL : *at == '#' && g_ascii_isspace(at[-1]))) {
            *at = '\0';
            value = MIN(value, at);
            break;
        }
        if (at < value) {
            *at = (char)(*at == '_' ? '-' : g_ascii_tolower(*at));
        } else if (*at == quote || (!quote && strchr("'\"", *at))) {
            quote = (char)(quote ? 0 : *at);
        }
    }
    value += *value == '=';
    g_string_append_len(plain, text, value - text);
    size_t length = strlen(g_strstrip(value));
    bool is_quoted = length > 1 && strchr("'\"", *value) && strchr(value + 1, *value) == value + length - 1;
    g_string_append_len(plain, value + is_quoted, (gssize)(is_quoted ? length - 2 : length));
    g_string_append_c(plain, '\n');
}

static GKeyFile *load(const char *path, GError **error) {
    size_t length = 0;
    g_autofree char *text = input_read_all(path, &length, error);
    TextLines lines;
    if (!text || !text_lines_open(&lines, path, text, length, error)) {
        return NULL;
    }
    g_autoptr(GString) plain = g_string_new(NULL);
    while (text_lines_next(&lines)) {
        append_plain_line(plain, &lines);
    }
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) problem = NULL;
    if (!g_key_file_load_from_data(file, plain->str, plain->len, G_KEY_FILE_NONE, &problem)) {
        fail_at(error, path, 0,
                "%s; write sections such as [run], lines such as 'jobs = 4', and comments after #",
                problem->message);
        return NULL;
    }
    return g_steal_pointer(&file);
}

static bool any_command_has(const char *name) {
    for (const Command *const *command = all_commands; *command; command++) {
        g_autoptr(GArray) options = command_options(*command);
        if (options_find(options, name)) {
            return true;
        }
    }
    return false;
}

static bool add_option(GPtrArray *words, const OptionInfo *option, const char *value) {
    if (!option->placeholder) {
        if (g_ascii_strcasecmp(value, "true") == 0) {
            g_ptr_array_add(words, g_strconcat("--", option->name, NULL));
        }
        return g_ascii_strcasecmp(value, "true") == 0 || g_ascii_strcasecmp(value, "false") == 0;
    }
    g_auto(GStrv) items = g_strsplit(value, ";", option->repeats ? -1 : 1);
    for (char **item = items; *item; item++) {
        if (*g_strstrip(*item)) {
            g_ptr_array_add(words, g_strconcat("--", option->name, "=", *item, NULL));
        }
    }
    return true;
}

static bool add_section(GPtrArray *words, GKeyFile *file, const char *section, const Command *command,
                        GError **error) {
    g_autoptr(GArray) options = command_options(command);
    g_auto(GStrv) keys = g_key_file_get_keys(file, section, NULL, NULL);
    bool is_shared = g_str_equal(section, "all");
    for (char **key = keys; key && *key; key++) {
        const OptionInfo *option = options_find(options, *key);
        g_autofree char *value = g_strchomp(g_key_file_get_value(file, section, *key, NULL));
        if (g_strv_contains((const char **)key + 1, *key)) {
            return fail_at(error, PROJECT_FILE, 0, "[%s] has '%s' twice; part a list's items with semicolons",
                           section, *key);
        }
        if (option && !add_option(words, option, value)) {
            return fail_at(error, PROJECT_FILE, 0, "[%s] %s is true or false, not '%s'", section, *key,
                           value);
        }
        bool is_known = option || (is_shared ? any_command_has(*key)
                                             : command == &run_command && g_str_equal(*key, COMMAND_KEY));
        if (!is_known) {
            g_autofree char *hint = options_spelling_hint(options, "", *key);
            return fail_at(error, PROJECT_FILE, 0, "[%s] has no option '%s'%s", section, *key,
                           *hint ? hint : "; the keys are the long options that --help shows");
        }
    }
    return true;
}

static bool check_sections(GKeyFile *file, GError **error) {
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++) {
        if (!g_str_equal(*section, "all") && !command_find(*section)) {
            g_autofree char *hint = command_spelling_hint(*section);
            return fail_at(error, PROJECT_FILE, 0, "[%s] is no command%s", *section,
                           *hint ? hint : "; name a section after a command, or [all]");
        }
    }
    return true;
}

static bool read_command(GKeyFile *file, char ***words, GError **error) {
    g_autofree char *line = g_key_file_get_value(file, run_command.name, COMMAND_KEY, NULL);
    g_autoptr(GError) problem = NULL;
    return !line || g_shell_parse_argv(line, NULL, words, &problem) ||
           fail_at(error, PROJECT_FILE, 0, "[run] " COMMAND_KEY ": %s", problem->message);
}

char **project_file_apply(const Command *command, char **arguments, Feedback *feedback, GError **error) {
    if (!g_file_test(PROJECT_FILE, G_FILE_TEST_IS_REGULAR) || g_getenv("FAULTLINE_NO_INI") ||
        g_strcmp0(arguments[1], "--help") == 0) {
        return g_strdupv(arguments);
    }
    g_autoptr(GKeyFile) file = load(PROJECT_FILE, error);
    g_autoptr(GPtrArray) added = g_ptr_array_new_null_terminated(1, g_free, true);
    g_auto(GStrv) trailing = NULL;
    bool takes_command = command == &run_command && !g_strv_contains((const char **)arguments, "--");
    if (!file || !check_sections(file, error) || !add_section(added, file, "all", command, error) ||
        !add_section(added, file, command->name, command, error) ||
        (takes_command && !read_command(file, &trailing, error))) {
        return NULL;
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, arguments[0]);
    if (added->len) {
        g_autofree char *list = g_strjoinv(" ", (char **)added->pdata);
        feedback_remark(feedback, "From " PROJECT_FILE ": %s", list);
        g_strv_builder_addv(words, (const char **)added->pdata);
    }
    g_strv_builder_addv(words, (const char **)arguments + 1);
    if (trailing) {
        g_strv_builder_add(words, "--");
        g_strv_builder_addv(words, (const char **)trailing);
    }
    return g_strv_builder_end(words);
}
