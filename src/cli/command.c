/* Parses one command's options with GLib, suggests the nearest name for an unknown one, and chooses the
 * output's format. */
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

#include "cli/spelling.h"
#include "cli/terminal.h"

/* In the order of Format's bits. */
static const char *const format_names[] = {"text",     "csv",      "json", "sarif",
                                           "quickfix", "markdown", "svg",  "html"};

static void option_info_clear(void *pointer) {
    OptionInfo *option = pointer;
    g_free(option->name);
    g_free(option->description);
    g_free(option->placeholder);
}

GStrv split_trailing(GStrv words) {
    while (*words && !g_str_equal(*words, "--")) {
        words++;
    }
    GStrv trailing = *words ? g_strdupv(words + 1) : NULL;
    for (; *words; words++) {
        g_clear_pointer(words, g_free);
    }
    return trailing;
}

Invocation *invocation_new(const Command *command, char **arguments, Feedback *feedback) {
    Invocation *self = g_new(Invocation, 1);
    *self = (Invocation){
        .command = command,
        .operands = g_strdupv(arguments),
        .output = {stdout, FORMAT_TEXT, terminal_has_colour(stdout)},
        .feedback = feedback,
        .context = g_option_context_new(command->operands),
        .options = g_array_new(false, false, sizeof(OptionInfo)),
    };
    g_array_set_clear_func(self->options, option_info_clear);
    self->trailing = split_trailing(self->operands);
    g_autofree char *program = g_strconcat("faultline ", command->name, NULL);
    g_set_prgname(program);
    g_auto(GStrv) examples = g_strsplit(command->examples, "\n", -1);
    g_autofree char *indented = g_strjoinv("\n  ", examples);
    g_autofree char *description = g_strconcat("Examples:\n  ", g_strchomp(indented), NULL);
    g_autofree char *summary = g_strjoin("\n\n", command->summary, command->details, NULL);
    g_option_context_set_summary(self->context, summary);
    g_option_context_set_description(self->context, description);
    return self;
}

void invocation_free(Invocation *self) {
    g_option_context_free(self->context);
    g_array_unref(self->options);
    g_strfreev(self->operands);
    g_strfreev(self->trailing);
    g_free(self);
}

void invocation_add_options(Invocation *self, const GOptionEntry *entries) {
    g_option_context_add_main_entries(self->context, entries, NULL);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        OptionInfo option = {g_strdup(entry->long_name), entry->short_name, g_strdup(entry->description),
                             g_strdup(entry->arg_description), entry->arg == G_OPTION_ARG_FILENAME_ARRAY};
        g_array_append_val(self->options, option);
    }
}

GArray *command_options(const Command *command) {
    g_autoptr(Invocation) call = invocation_new(command, (char *[]){NULL}, NULL);
    call->only_describes = true;
    g_autoptr(GError) stopped = NULL;
    command->run(call, &stopped);
    return g_array_ref(call->options);
}

const OptionInfo *options_find(const GArray *options, const char *name) {
    for (guint i = 0; i < options->len; i++) {
        if (g_str_equal(g_array_index(options, OptionInfo, i).name, name)) {
            return &g_array_index(options, OptionInfo, i);
        }
    }
    return NULL;
}

char *options_spelling_hint(const GArray *options, const char *prefix, const char *name) {
    g_autofree const char **names = g_new0(const char *, options->len + 1);
    for (guint i = 0; i < options->len; i++) {
        names[i] = g_array_index(options, OptionInfo, i).name;
    }
    return spelling_hint(names, prefix, name);
}

/* GLib reads "-j4" as the two switches j and 4. */
static void part_letters_from_values(Invocation *self) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **word = self->operands; *word; word++) {
        bool is_joined = false;
        for (guint i = 0; i < self->options->len; i++) {
            const OptionInfo *option = &g_array_index(self->options, OptionInfo, i);
            bool is_letter = option->letter && (*word)[0] == '-' && (*word)[1] == option->letter;
            bool is_name = g_str_has_prefix(*word, "--") && g_str_equal(*word + 2, option->name);
            is_joined |= option->placeholder && is_letter && (*word)[2];
            if (option->placeholder && !is_joined && (is_letter || is_name) && word[1]) {
                g_strv_builder_add(words, *word++);
                break;
            }
        }
        if (is_joined) {
            g_strv_builder_add(words, (char[]){'-', (*word)[1], '\0'});
        }
        g_strv_builder_add(words, *word + (is_joined ? 2 : 0));
    }
    g_strfreev(self->operands);
    self->operands = g_strv_builder_end(words);
}

static bool refuse_options(const Invocation *self, const GError *problem, GError **error) {
    const char *dashes =
        problem->code == G_OPTION_ERROR_UNKNOWN_OPTION ? strstr(problem->message, "--") : NULL;
    g_autofree char *name = dashes ? g_strndup(dashes + 2, strcspn(dashes + 2, "=")) : NULL;
    g_autofree char *hint = name ? options_spelling_hint(self->options, "--", name) : g_strdup("");
    return *hint ? fail(error, "%s%s", problem->message, hint)
                 : fail(error, "%s; see 'faultline %s --help'", problem->message, self->command->name);
}

static char *list_formats(unsigned formats) {
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(format_names); i++) {
        if (formats & (1U << i)) {
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", format_names[i]);
        }
    }
    return g_string_free(list, false);
}

static bool choose_format(Invocation *self, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(format_names); i++) {
        if ((self->command->formats & (1U << i)) && g_ascii_strcasecmp(name, format_names[i]) == 0) {
            self->output.format = 1U << i;
            return true;
        }
    }
    return false;
}

bool invocation_parse(Invocation *self, size_t min_operands, size_t max_operands, GError **error) {
    const Command *command = self->command;
    g_autofree char *formats = list_formats(command->formats);
    g_autofree char *format_help = g_strconcat("Write the result as one of: ", formats, NULL);
    g_autofree char *format = NULL;
    int top = G_MININT;
    const GOptionEntry entries[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format, format_help, "FORMAT"},
        {"top", 0, 0, G_OPTION_ARG_INT, &top, "Write only the first N rows", "N"},
        {0},
    };
    if (command->formats) {
        invocation_add_options(self, entries);
    }
    if (self->only_describes) {
        return fail(error, "the command is only being described");
    }
    part_letters_from_values(self);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(self->context, &self->operands, &problem)) {
        return refuse_options(self, problem, error);
    }
    GStrv with_name = self->operands;
    self->operands = g_strdupv(with_name + 1);
    g_strfreev(with_name);
    self->operand_count = g_strv_length(self->operands);

    if (self->operand_count < min_operands || self->operand_count > max_operands) {
        return fail(error, "too %s operands; usage: faultline %s %s",
                    self->operand_count < min_operands ? "few" : "many", command->name, command->operands);
    }
    if (format && !choose_format(self, format)) {
        return fail(error, "%s has no format '%s'; choose from %s", command->name, format, formats);
    }
    if (top != G_MININT && top < 1) {
        return fail(error, "--top takes a number from 1 up, not %d", top);
    }
    self->output.top = (size_t)MAX(top, 0);
    return true;
}
