/* faultline clean: removes the stored runs and the instrumented builds. */
#include "cli/commands.h"
#include "store/store_folder.h"

static bool clean(Invocation *call, GError **error) {
    bool existed;
    if (!invocation_parse(call, 0, 0, error) || !store_remove(".", &existed, error)) {
        return false;
    }
    feedback_remark(call->feedback, existed ? "Removed " STORE_NAME : "There is no " STORE_NAME " here");
    return true;
}

const Command clean_command = {
    .name = "clean",
    .operands = "",
    .summary = "Remove " STORE_NAME ", with its stored runs and builds",
    .examples = "faultline clean",
    .run = clean,
};
