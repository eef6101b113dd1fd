/* The project file, as the commands with the most kinds of option read it. */
#include "cli/commands.h"
#include "cli/project_file.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_file(PROJECT_FILE, data, size);
    for (const Command *const *command = (const Command *[]){&run_command, &locate_command, NULL}; *command;
         command++) {
        g_autoptr(GError) error = NULL;
        g_auto(GStrv) words =
            project_file_apply(*command, (char *[]){(char *)(*command)->name, NULL}, NULL, &error);
        g_assert((words == NULL) == (error != NULL));
    }
    return 0;
}
