/* What git prints for commits and for blobs. */
#include "git/log.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GitLog) log = git_log_parse(g_string_new_len(size ? (const char *)data : "", (gssize)size));
    for (guint i = 0; i < log->commits->len; i++) {
        const GitCommit *commit = &g_array_index(log->commits, GitCommit, i);
        g_assert(commit->first_change + commit->change_count <= log->changes->len);
    }
    g_autoptr(GBytes) text = g_bytes_new(data, size);
    g_autoptr(GPtrArray) blobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    git_blobs_parse(text, blobs);
    return 0;
}
