/* The stamp goes by contents and not by times, so that a copy of the project shares the stand-ins. */
#include "runners/go/stand_in.h"

#include <string.h>
#include <sys/stat.h>

char *go_stand_in_stamp(const char *source, bool variety) {
    g_autofree char *text = NULL;
    size_t size = 0;
    g_file_get_contents(source, &text, &size, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, text ? text : "", (gssize)size);
    struct stat program = {0};
    stat("/proc/self/exe", &program);
    return g_strdup_printf("// %s %d %jd ", hash, variety, (intmax_t)program.st_mtime);
}

char *go_stand_in_note(const char *path, const char *stamp) {
    g_autofree char *text = NULL;
    size_t size = 0;
    const char *last = g_file_get_contents(path, &text, &size, NULL) ? memrchr(text, '\n', size) : NULL;
    return last && g_str_has_prefix(last + 1, stamp) ? g_strdup(last + 1 + strlen(stamp)) : NULL;
}

bool go_stand_in_write(const RunJob *job, const char *path, GString *text, const char *stamp,
                       const char *note, GError **error) {
    g_string_append_printf(text, "\n%s%s", stamp, note);
    g_autofree char *written = runner_install(job, path, text->str, text->len, error);
    return written != NULL;
}
