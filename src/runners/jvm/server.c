/* Java cannot use a bare descriptor, so the server opens its end of each pipe by the name that /proc gives
 * it. */
#include "runners/jvm/server.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 25 };

JvmServer *jvm_server_start(const RunJob *job, const char *const *argv, const char *const *environment,
                            const char *folder, GError **error) {
    int requests[2], replies[2];
    if (pipe2(requests, O_CLOEXEC) != 0 || pipe2(replies, O_CLOEXEC) != 0) {
        fail_errno(error, argv[0], "start");
        return NULL;
    }
    g_autofree char *input = g_strdup_printf("/proc/self/fd/%d", requests[0]);
    g_autofree char *output = g_strdup_printf("/proc/self/fd/%d", replies[1]);
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(16, NULL, true);
    for (const char *const *word = argv; *word; word++) {
        g_ptr_array_add(words, g_str_equal(*word, JVM_SERVER_REPLIES) ? output : (char *)*word);
    }
    int log = runner_open_log(job, (const char *const[]){argv[0], "(a warm process)", NULL}, error);
    ProcessSpec spec = {(const char **)words->pdata, environment, folder, input, log, log, replies[1]};
    JvmServer server = {.requests = requests[1], .replies = replies[0]};
    bool started = log >= 0 && process_start(&server.process, &spec, error);
    const int unused[] = {log, requests[0], replies[1], started ? -1 : requests[1],
                          started ? -1 : replies[0]};
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++) {
        if (unused[i] >= 0) {
            close(unused[i]);
        }
    }
    server.unread = started ? g_string_new(NULL) : NULL;
    return started ? g_memdup2(&server, sizeof server) : NULL;
}

void jvm_server_stop(JvmServer *self) {
    close(self->requests);
    close(self->replies);
    process_finish(&self->process);
    g_string_free(self->unread, true);
    g_free(self);
}

bool jvm_server_send(const JvmServer *self, const GString *request) {
    return write(self->requests, request->str, request->len) == (ssize_t)request->len;
}

char *jvm_server_read(JvmServer *self, int64_t deadline, GError **error) {
    const char *end;
    while (!(end = memchr(self->unread->str, '\n', self->unread->len))) {
        if (process_interrupted(error) || (deadline && g_get_monotonic_time() >= deadline &&
                                           !fail(error, "the time for experiments is over"))) {
            return NULL;
        }
        if (poll(&(struct pollfd){self->replies, POLLIN}, 1, POLL_MILLISECONDS) > 0) {
            char bytes[4096];
            ssize_t length = read(self->replies, bytes, sizeof bytes);
            if (length <= 0) {
                return NULL;
            }
            g_string_append_len(self->unread, bytes, length);
        }
    }
    char *line = g_strndup(self->unread->str, end - self->unread->str);
    g_string_erase(self->unread, 0, end + 1 - self->unread->str);
    return line;
}
