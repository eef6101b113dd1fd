/* A thread reads the pipe. It holds the pipe open for writing too, so that it sees no end between two probes,
 * and is stopped by an empty request. */
#include "runners/node/text_server.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

struct TextServer {
    Scripts *scripts;
    const char *project;
    const Variant *variant;
    char *folder;
    FILE *requests;
    int pipe; /* its descriptor */
    GThread *thread;
};

static void write_whole(const char *path, const char *text, size_t length) {
    g_autofree char *draft = g_strconcat(path, ".draft", NULL);
    if (g_file_set_contents_full(draft, text, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0666, NULL)) {
        rename(draft, path);
    }
}

static void answer(const TextServer *self, const char *place, const char *file) {
    g_autofree char *name = g_path_get_basename(place);
    g_autofree char *text_path = g_build_filename(self->folder, name, NULL);
    g_autofree char *kind_path = g_strconcat(text_path, ".kind", NULL);
    if (g_file_test(kind_path, G_FILE_TEST_EXISTS)) {
        return;
    }
    const char *path = path_below(file, self->project);
    bool is_test = false;
    g_autoptr(GString) text =
        path ? scripts_load(self->scripts, self->project, path, self->variant, &is_test) : NULL;
    if (text) {
        write_whole(text_path, text->str, text->len);
    }
    const char *kind = is_test ? "test" : "other";
    write_whole(kind_path, kind, strlen(kind));
}

static void *serve(void *data) {
    const TextServer *self = data;
    g_autofree char *place = NULL;
    g_autofree char *file = NULL;
    size_t sizes[2] = {0};
    while (getdelim(&place, &sizes[0], '\0', self->requests) > 1 &&
           getdelim(&file, &sizes[1], '\0', self->requests) > 0) {
        answer(self, place, file);
    }
    return NULL;
}

TextServer *text_server_start(const RunJob *job, Scripts *scripts, const char *project,
                              const Variant *variant, GError **error) {
    g_autofree char *folder = g_build_filename(job->scratch, "server-XXXXXX", NULL);
    g_autofree char *pipe = g_mkdtemp(folder) ? g_build_filename(folder, "requests", NULL) : NULL;
    FILE *requests = pipe && mkfifo(pipe, 0600) == 0 ? fopen(pipe, "r+e") : NULL;
    if (!requests) {
        fail_errno(error, folder, "make a named pipe in this folder");
        return NULL;
    }
    TextServer *self = g_new(TextServer, 1);
    *self = (TextServer){scripts, project, variant, g_steal_pointer(&folder), requests, fileno(requests)};
    self->thread = g_thread_new("server", serve, self);
    return self;
}

const char *text_server_folder(const TextServer *self) {
    return self->folder;
}

void text_server_free(TextServer *self) {
    (void)!write(self->pipe, "", 1);
    g_thread_join(self->thread);
    fclose(self->requests);
    remove_tree(self->folder, NULL);
    g_free(self->folder);
    g_free(self);
}
