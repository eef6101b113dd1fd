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
    g_bytes_unref(file->text);
    g_free(file->path);
    g_free(file);
}

SourceProject *source_project_new(void) {
    SourceProject *self = g_new0(SourceProject, 1);
    self->files = g_ptr_array_new_with_free_func(file_free);
    self->classes = g_ptr_array_new();
    self->methods = g_ptr_array_new();
    self->names = names_new();
    return self;
}

SourceFile *source_project_add(SourceProject *project, const char *path) {
    SourceFile *file = g_new0(SourceFile, 1);
    file->path = g_strdup(path);
    file->language = language_of(path);
    file->package = names_intern(project->names, "");
    g_ptr_array_add(project->files, file);
    return file;
}

void source_project_free(SourceProject *self) {
    g_ptr_array_unref(self->files);
    g_ptr_array_unref(self->classes);
    g_ptr_array_unref(self->methods);
    names_free(self->names);
    arena_clear(&self->arena);
    g_free(self);
}

static void read_file(void *reader, SourceFile *file) {
    struct stat status;
    g_autofree char *contents = NULL;
    size_t length = 0;
    const char *text = file->text ? g_bytes_get_data(file->text, &length) : NULL;
    if (length > SOURCE_MAX_FILE_BYTES ||
        (!file->text && stat(file->path, &status) == 0 && status.st_size > SOURCE_MAX_FILE_BYTES)) {
        file->problem = "larger than the limit of 16 MB";
        return;
    }
    if (!file->text && !g_file_get_contents(file->path, &contents, &length, NULL)) {
        file->problem = g_strerror(errno);
        return;
    }
    text = contents ? contents : text ? text : "";
    if (memchr(text, 0, MIN(length, 4))) {
        file->problem = "not text, or saved as UTF-16; save it as UTF-8";
    } else {
        file->language->read(reader, file, text, length);
    }
}

static void read_files(SourceProject *self, const Language *language) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (unsigned i = 0; i < self->files->len; i++) {
        SourceFile *file = self->files->pdata[i];
        if (file->language == language && !file->problem) {
            g_ptr_array_add(files, file);
        }
    }
#pragma omp parallel if (files->len > 0)
    {
#pragma omp single nowait
        if (files->len && language->load_library) {
            self->library = language->load_library(self->names, &self->arena);
        }
        void *reader = NULL;
#pragma omp for schedule(dynamic) nowait
        for (unsigned i = 0; i < files->len; i++) {
            reader = reader ? reader : language->reader_new(self->names);
            read_file(reader, files->pdata[i]);
        }
        if (reader) {
            language->reader_free(reader);
        }
    }
}

unsigned source_project_load(SourceProject *self, SourceOptions options) {
    read_files(self, &java_language);
    read_files(self, &python_language);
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
    g_autoptr(SourceProject) self = source_project_new();
    if (!source_discover(self, paths, options, error)) {
        return NULL;
    }
    if (source_project_load(self, options) > 0) {
        return g_steal_pointer(&self);
    }
    g_autofree char *place = g_strjoinv(", ", (char **)paths);
    if (self->n_left_out) {
        fail_at(error, place, 0,
                "holds only tests and generated code; add --include-tests or --include-generated");
    } else {
        fail_at(error, place, 0, "holds no %s files; give the folder of a project's sources",
                options.only_java ? ".java" : ".java or .py");
    }
    return NULL;
}

SourceProject *source_project_parse(const char *path, const char *text, size_t length) {
    SourceProject *self = source_project_new();
    SourceFile *file = source_project_add(self, path);
    file->is_named = true;
    file->text = g_bytes_new(text, length);
    source_project_load(self, (SourceOptions){0});
    return self;
}
