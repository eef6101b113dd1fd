/* Paths are taken literally and printed unquoted, whatever the user's settings. A partial clone may not fetch
 * what it lacks, and no file monitor is started, since both write to the repository. */
#include "git/git.h"

#include "base/files.h"
#include "base/process.h"

/* No question of ours takes git this long, unless it waits for a network or a password. */
enum { GIT_SECONDS = 30 };

bool git_may_hold(const char *folder) {
    g_autofree char *path = g_canonicalize_filename(folder, NULL), *above = g_path_get_dirname(path);
    return g_getenv("GIT_DIR") || folder_holds(path, ".git") ||
           (!g_str_equal(above, path) && git_may_hold(above));
}

GString *git_run(const char *folder, const char *const *arguments, const char *input, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "--no-optional-locks", "--literal-pathspecs", "-c",
                            "core.quotePath=false", "-c", "protocol.allow=never", "-c",
                            "core.fsmonitor=false", NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    ProcessSpec spec = {(const char *const *)argv, .folder = folder, .input = input};
    ProcessEnd end;
    bool ok = process_capture(&spec, GIT_SECONDS, output, complaint, &end, error) &&
              (end.status == 0 || fail(error, "git %s failed: %s", arguments[0], g_strchomp(complaint->str)));
    return ok ? g_steal_pointer(&output) : NULL;
}

char *git_ask(const char *folder, const char *const *arguments) {
    GString *output = git_run(folder, arguments, NULL, NULL);
    return output ? g_strchomp(g_string_free(output, false)) : NULL;
}

char *git_commit(const char *folder, const char *revision) {
    g_autofree char *commit = g_strconcat(revision, "^{commit}", NULL);
    const char *const question[] = {"rev-parse", "--verify", "--quiet", "--end-of-options", commit, NULL};
    return git_may_hold(folder) ? git_ask(folder, question) : NULL;
}
