/* The tool's complaints go to the log. */
#include "runners/native/build/tool_json.h"

#include "base/process.h"

#include <string.h>
#include <unistd.h>

json_t *tool_json(const Build *build, const char *folder, const char *const *argv, GError **error) {
    int log = runner_open_log(build->job, argv, error);
    if (log < 0) {
        return NULL;
    }
    ProcessSpec spec = {argv, (const char *const *)build->environment, folder, .errors = log};
    g_autoptr(GString) text = g_string_new(NULL);
    ProcessEnd end;
    bool ran = process_capture(&spec, 0, text, NULL, &end, error);
    close(log);
    /* A project may have the tool run commands of its own before and after, which print too. */
    const char *start = text->str[0] == '{' ? text->str : strstr(text->str, "\n{");
    json_t *value = ran && start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    if (ran && !value) {
        g_autofree char *problem = g_strdup_printf("%s could not list the tests:", argv[0]);
        runner_fail_with_log(build->job, problem, error);
    }
    return value;
}

void tool_json_strings(json_t *value, GPtrArray *into) {
    if (json_is_string(value)) {
        g_ptr_array_add(into, g_strdup(json_string_value(value)));
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        tool_json_strings(json_array_get(value, i), into);
    }
}
