/* Reads a project's files on all cores, and lists their classes and methods in an order that does not depend
 * on which thread read what. */
#include "source/project.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "source/discover.h"
#include "source/language.h"

static void file_free(gpointer pointer) {
    SourceFile *file = pointer;
    arena_clear(&file->arena);
    g_free(file->path);
    g_free(file);
}

static SourceProject *project_new(void) {
    SourceProject *self = g_new0(SourceProject, 1);
    self->files = g_ptr_array_new_with_free_func(file_free);
    self->classes = g_ptr_array_new();
    self->methods = g_ptr_array_new();
    self->language = &java_language;
    self->names = names_new();
    return self;
}

void source_project_free(SourceProject *self) {
    g_ptr_array_unref(self->files);
    g_ptr_array_unref(self->classes);
    g_ptr_array_unref(self->methods);
    names_free(self->names);
    arena_clear(&self->arena);
    g_free(self);
}

static void read_file(const Language *language, void *reader, SourceFile *file) {
    struct stat status;
    g_autofree char *text = NULL;
    size_t length = 0;
    file->language = language;
    if (file->problem) {
        return;
    }
    if (stat(file->path, &status) == 0 && status.st_size > SOURCE_MAX_FILE_BYTES) {
        file->problem = "larger than the limit of 16 MB";
    } else if (!g_file_get_contents(file->path, &text, &length, NULL)) {
        file->problem = g_strerror(errno);
    } else if (memchr(text, 0, MIN(length, 4))) {
        file->problem = "not text, or saved as UTF-16; save it as UTF-8";
    } else {
        language->read(reader, file, text, length);
    }
}

static void read_files(SourceProject *self) {
    const Language *language = self->language;
#pragma omp parallel
    {
#pragma omp single nowait
        self->library = language->load_library(self->names, &self->arena);
        void *reader = NULL;
#pragma omp for schedule(dynamic) nowait
        for (unsigned i = 0; i < self->files->len; i++) {
            reader = reader ? reader : language->reader_new(self->names);
            read_file(language, reader, self->files->pdata[i]);
        }
        if (reader) {
            language->reader_free(reader);
        }
    }
}

/* Returns the number of files that are measured. */
static unsigned list_contents(SourceProject *self, SourceOptions options) {
    unsigned n_measured = 0;
    for (unsigned i = 0; i < self->files->len; i++) {
        SourceFile *file = self->files->pdata[i];
        file->is_measured = file->is_named || source_options_include(options, file->role);
        n_measured += file->is_measured;
        self->n_left_out += !file->is_measured;
        SOURCE_EACH (class, file->classes) {
            class->id = self->classes->len;
            g_ptr_array_add(self->classes, class);
            SOURCE_EACH (method, class->methods) {
                method->id = self->methods->len;
                g_ptr_array_add(self->methods, method);
            }
        }
    }
    return n_measured;
}

SourceProject *source_project_read(const char *const *paths, SourceOptions options, GError **error) {
    g_autoptr(SourceProject) self = project_new();
    if (!source_discover(self, paths, options, error)) {
        return NULL;
    }
    read_files(self);
    if (list_contents(self, options) > 0) {
        return g_steal_pointer(&self);
    }
    g_autofree char *place = g_strjoinv(", ", (char **)paths);
    if (self->n_left_out) {
        fail_at(error, place, 0,
                "holds only tests and generated code; add --include-tests or --include-generated");
    } else {
        fail_at(error, place, 0, "holds no %s files; give the folder of a project's sources",
                self->language->extension);
    }
    return NULL;
}

SourceProject *source_project_parse(const char *text, size_t length) {
    SourceProject *self = project_new();
    SourceFile *file = source_project_add(self, "-");
    file->is_named = true;
    file->language = self->language;
    self->library = self->language->load_library(self->names, &self->arena);
    void *reader = self->language->reader_new(self->names);
    self->language->read(reader, file, text, length);
    self->language->reader_free(reader);
    list_contents(self, (SourceOptions){0});
    return self;
}
