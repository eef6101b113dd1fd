/* faultline completion: writes a shell's completion script from the commands' own tables. */
#include <string.h>

#include "cli/commands.h"
#include "rank/methods.h"

static bool takes(const OptionInfo *option, const char *placeholder) {
    return g_strcmp0(option->placeholder, placeholder) == 0;
}

/* The option's values with spaces between them, or "": the methods, or a list that ends its description. */
static char *list_choices(const OptionInfo *option) {
    GString *choices = g_string_new(NULL);
    if (g_str_equal(option->name, "method")) {
        g_autoptr(GArray) methods = methods_list();
        for (guint i = 0; i < methods->len; i++) {
            g_string_append_printf(choices, "%s%s", i ? " " : "", g_array_index(methods, Method, i).name);
        }
    } else if (option->placeholder) {
        g_auto(GStrv) parts =
            g_regex_split_simple(" ((?:[a-z-]+, )+[a-z-]+(?: or [a-z-]+)?)$", option->description, 0, 0);
        g_string_assign(choices, parts[0] && parts[1] ? parts[1] : "");
        g_string_replace(choices, ",", "", 0);
        g_string_replace(choices, " or ", " ", 0);
    }
    return g_string_free(choices, false);
}

static void write_bash_command(FILE *file, const Command *command) {
    g_autoptr(GArray) options = command_options(command);
    g_autoptr(GString) names = g_string_new("--help");
    fprintf(file, "    %s)\n        case $previous in\n", command->name);
    for (guint i = 0; i < options->len; i++) {
        const OptionInfo *option = &g_array_index(options, OptionInfo, i);
        g_string_append_printf(names, " --%s", option->name);
        g_autofree char *choices = list_choices(option);
        if (*choices) {
            char letter[] = {option->letter ? '|' : '\0', '-', option->letter, '\0'};
            fprintf(file, "        --%s%s) words='%s' ;;\n", option->name, letter, choices);
        }
    }
    fprintf(file, "        *) [[ $current == -* ]] && words='%s' ;;\n        esac ;;\n", names->str);
}

/* Where there are no words, bash falls back on file names. */
static void write_bash(FILE *file) {
    fputs("_faultline() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
          "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "    [[ $current == = ]] && current=\n"
          "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return\n"
          "    case ${COMP_WORDS[1]} in\n",
          file);
    g_autoptr(GString) names = g_string_new("--help --version");
    for (const Command *const *command = all_commands; *command; command++) {
        write_bash_command(file, *command);
        g_string_append_printf(names, " %s", (*command)->name);
    }
    fprintf(file,
            "    esac\n"
            "    ((COMP_CWORD == 1)) && words='%s'\n"
            "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
            "}\n"
            "complete -o default -F _faultline faultline\n",
            names->str);
}

static void write_quoted_line(FILE *file, const char *text) {
    g_autofree char *quoted = g_shell_quote(text);
    fprintf(file, " \\\n        %s", quoted);
}

static void write_zsh_option(FILE *file, const OptionInfo *option) {
    g_autoptr(GString) description = g_string_new(option->description);
    g_string_replace(description, "]", "\\]", 0);
    g_autofree char *choices = list_choices(option);
    g_autofree char *listed = g_strconcat("(", choices, ")", NULL);
    const char *action = *choices               ? listed
                         : takes(option, "DIR") ? "_files -/"
                         : takes(option, "N")   ? " "
                                                : "_files";
    g_autofree char *value =
        option->placeholder ? g_strconcat(":", option->placeholder, ":", action, NULL) : NULL;
    g_autofree char *long_form = g_strconcat(option->repeats ? "*--" : "--", option->name, value ? "=[" : "[",
                                             description->str, "]", value, NULL);
    write_quoted_line(file, long_form);
    if (option->letter) {
        g_autofree char *short_form =
            g_strdup_printf("-%c[%s]%s", option->letter, description->str, value ? value : "");
        write_quoted_line(file, short_form);
    }
}

static void write_zsh(FILE *file) {
    fputs("#compdef faultline\n\nif ((CURRENT == 2)); then\n    local -a names\n    set -A names", file);
    for (const Command *const *command = all_commands; *command; command++) {
        g_autofree char *entry = g_strconcat((*command)->name, ":", (*command)->summary, NULL);
        write_quoted_line(file, entry);
    }
    fputs("\n    _describe command names\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n",
          file);
    for (const Command *const *command = all_commands; *command; command++) {
        fprintf(file, "%s)\n    _arguments -S '--help[Show the options and examples]'", (*command)->name);
        g_autoptr(GArray) options = command_options(*command);
        for (guint i = 0; i < options->len; i++) {
            write_zsh_option(file, &g_array_index(options, OptionInfo, i));
        }
        fputs(" '*:file:_files' ;;\n", file);
    }
    fputs("esac\n", file);
}

static bool completion(Invocation *call, GError **error) {
    if (!invocation_parse(call, 1, 1, error)) {
        return false;
    }
    bool is_bash = g_str_equal(call->operands[0], "bash");
    if (!is_bash && !g_str_equal(call->operands[0], "zsh")) {
        return fail(error, "there is completion for bash and zsh, not for '%s'", call->operands[0]);
    }
    (is_bash ? write_bash : write_zsh)(call->output.file);
    return true;
}

const Command completion_command = {
    .name = "completion",
    .operands = "bash|zsh",
    .summary = "Write a shell's completion script",
    .examples = "source <(faultline completion bash)\n"
                "faultline completion zsh > ~/.zfunc/_faultline",
    .run = completion,
};
