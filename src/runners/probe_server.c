/* The sockets have no name, so they work where a confined process may neither listen nor connect. */
#include "runners/probe_server.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* The time in which a server may tear down what it has set up, such as a test database. */
#define CLEAN_UP_SECONDS 5.0

struct ProbeServer {
    bool is_running;
    Process process;
    int socket; /* -1 once the process is not, or no longer, going to reply */
};

ProbeServer *probe_server_new(void) {
    return g_memdup2(&(ProbeServer){.socket = -1}, sizeof(ProbeServer));
}

void probe_server_dismiss(ProbeServer *self) {
    if (self->socket >= 0) {
        close(self->socket);
        self->socket = -1;
    }
}

static ProcessEnd finish(ProbeServer *self) {
    probe_server_dismiss(self);
    self->is_running = false;
    return process_finish(&self->process);
}

void probe_server_free(ProbeServer *self) {
    if (self->is_running) {
        probe_server_dismiss(self);
        process_wait(&self->process, CLEAN_UP_SECONDS);
        finish(self);
    }
    g_free(self);
}

bool probe_server_is_running(const ProbeServer *self) {
    return self->is_running;
}

bool probe_server_start(ProbeServer *self, const ProcessSpec *spec, GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail_errno(error, spec->argv[0], "start");
    }
    g_autofree char *number = g_strdup_printf("%d", ends[1]);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv((char **)spec->environment), "FAULTLINE_SERVER", number, true);
    ProcessSpec serving = *spec;
    serving.environment = (const char **)environment;
    serving.inherited = ends[1];
    self->socket = ends[0];
    self->is_running = process_start(&self->process, &serving, error);
    close(ends[1]);
    if (!self->is_running) {
        probe_server_dismiss(self);
    }
    return self->is_running;
}

bool probe_server_call(ProbeServer *self, const ProcessSpec *spec, const char *spool, GError **error) {
    if (!self->is_running) {
        self->is_running =
            spool ? probe_server_start(self, spec, error) : process_start(&self->process, spec, error);
    }
    if (self->is_running && spool) {
        g_autofree char *line = g_strconcat(spool, "\n", NULL);
        send(self->socket, line, strlen(line), MSG_NOSIGNAL); /* a server that has died is found by waiting */
    }
    return self->is_running;
}

bool probe_server_wait(ProbeServer *self, double seconds, ProcessEnd *end) {
    if (self->socket >= 0 && poll(&(struct pollfd){self->socket, POLLIN, 0}, 1, (int)(seconds * 1000)) > 0) {
        char reply[16] = "";
        if (recv(self->socket, reply, sizeof reply - 1, 0) > 0) {
            int status = (int)strtol(reply, NULL, 10);
            *end = (ProcessEnd){.status = status < 0 ? 128 - status : status, .signal = MAX(-status, 0)};
            return true;
        }
        probe_server_dismiss(self);
    }
    if (!process_wait(&self->process, self->socket >= 0 ? 0 : seconds)) {
        return false;
    }
    *end = finish(self);
    return true;
}

void probe_server_interrupt(ProbeServer *self) {
    if (self->is_running) {
        probe_server_dismiss(self);
        process_interrupt(&self->process);
        finish(self);
    }
}
