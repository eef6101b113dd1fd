/* A server stands for a program, a folder, an environment and a number of arguments. */
#include "runners/native/inputs/servers.h"

#include "c/exchange.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_SERVERS = 16, STREAMS = 3 };

typedef struct {
    Process process;
    int socket; /* -1 until it is started, and once it has failed */
    unsigned requests;
} Server;

struct Servers {
    GHashTable *by_key;
    GString *text;
    int nothing; /* /dev/null */
};

static void stop(Server *self) {
    if (self->socket >= 0) {
        close(self->socket);
        self->socket = -1;
        process_finish(&self->process);
    }
}

static void free_server(void *self) {
    stop(self);
    g_free(self);
}

Servers *servers_new(void) {
    Servers *self = g_new(Servers, 1);
    *self = (Servers){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_server), g_string_new(NULL),
                      open("/dev/null", O_RDWR | O_CLOEXEC)};
    return self;
}

void servers_free(Servers *self) {
    g_hash_table_unref(self->by_key);
    g_string_free(self->text, TRUE);
    close(self->nothing);
    g_free(self);
}

static void start(Server *self, const ProcessSpec *test) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return;
    }
    g_autofree char *number = g_strdup_printf("%d", ends[1]);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv((char **)test->environment), SERVER_VARIABLE, number, TRUE);
    ProcessSpec spec = {.argv = test->argv,
                        .environment = (const char *const *)environment,
                        .folder = test->folder,
                        .inherited = ends[1]};
    if (process_start(&self->process, &spec, NULL)) {
        self->socket = ends[0];
    } else {
        close(ends[0]);
    }
    close(ends[1]);
}

static Server *server_for(Servers *self, const ProcessSpec *spec) {
    g_string_printf(self->text, "%u\n%s\n%s", g_strv_length((char **)spec->argv), spec->argv[0],
                    spec->folder);
    for (const char *const *entry = spec->environment; *entry; entry++) {
        g_string_append(g_string_append_c(self->text, '\n'), *entry);
    }
    Server *server = g_hash_table_lookup(self->by_key, self->text->str);
    if (!server) {
        if (g_hash_table_size(self->by_key) == MOST_SERVERS) {
            g_hash_table_remove_all(self->by_key);
        }
        server = g_new(Server, 1);
        *server = (Server){.socket = -1};
        g_hash_table_insert(self->by_key, g_strdup(self->text->str), server);
    }
    /* A program that runs once gains nothing. */
    if (++server->requests == 2) {
        start(server, spec);
    }
    return server;
}

static pid_t request(const Server *self, GString *arguments, const int streams[STREAMS]) {
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(STREAMS * sizeof(int))];
    } control = {.bytes = {0}};
    control.header = (struct cmsghdr){CMSG_LEN(STREAMS * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), streams, STREAMS * sizeof(int));
    struct iovec text = {arguments->str, arguments->len};
    struct msghdr message = {
        .msg_iov = &text, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    pid_t child = 0;
    bool served = sendmsg(self->socket, &message, MSG_NOSIGNAL) > 0 &&
                  read(self->socket, &child, sizeof child) == sizeof child && child > 0;
    return served ? child : 0;
}

pid_t servers_spawn(const ProcessSpec *spec) {
    Servers *self = spec->spawn_data;
    Server *server = server_for(self, spec);
    g_string_truncate(self->text, 0);
    for (const char *const *word = spec->argv; *word; word++) {
        g_string_append_len(self->text, *word, (gssize)strlen(*word) + 1);
    }
    if (server->socket < 0 || self->text->len > SERVER_REQUEST_LIMIT) {
        return 0;
    }
    int input = spec->input ? open(spec->input, O_RDONLY | O_CLOEXEC) : self->nothing;
    if (input < 0) {
        return 0;
    }
    const int streams[STREAMS] = {input, spec->output ? spec->output : self->nothing,
                                  spec->errors ? spec->errors : self->nothing};
    pid_t child = request(server, self->text, streams);
    if (input != self->nothing) {
        close(input);
    }
    if (child) {
        /* The child does this too, but may not have run yet. */
        setpgid(child, child);
    } else {
        stop(server);
    }
    return child;
}
