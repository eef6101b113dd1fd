/* A source belongs to the output that holds a class at some ending of its path. What comes before that ending
 * is a source root, and the other files below it, new ones included, belong to the same output. */
#include "runners/jvm/outputs.h"

#include <string.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/walk.h"

/* A class file opens with a mark and two numbers. The second is this much more than the version of Java. */
enum { MAJOR_VERSION_BYTE = 7, MAJOR_VERSION_OFFSET = 44 };

static void free_output(void *data) {
    JvmOutput *output = data;
    g_free(output->folder);
    g_ptr_array_unref(output->source_roots);
    g_free(output);
}

/* Gradle packs build/libs/NAME.jar, and Maven target/NAME.jar. */
static void add_contents_of_jar(GPtrArray *path, const char *jar) {
    g_autofree char *folder = g_path_get_dirname(jar);
    const char *maven = g_str_has_suffix(jar, "-tests.jar") ? "test-classes" : "classes";
    const char *set = g_str_has_suffix(jar, "-test-fixtures.jar") ? "testFixtures" : "main";
    g_autofree char *classes = g_strconcat("../classes/*/", set, NULL);
    g_autofree char *resources = g_strconcat("../resources/", set, NULL);
    const char *const patterns[] = {g_str_has_suffix(folder, "/libs") ? classes : maven, resources};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GPtrArray) found = files_matching(folder, patterns[i]);
        for (unsigned k = 0; k < found->len; k++) {
            g_ptr_array_add(path, g_canonicalize_filename(found->pdata[k], folder));
        }
    }
}

GPtrArray *jvm_outputs_class_path(const JvmLaunch *launch, const char *root) {
    GPtrArray *path = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < launch->class_path->len; i++) {
        const char *entry = launch->class_path->pdata[i];
        if (path_below(entry, root) && g_str_has_suffix(entry, ".jar")) {
            add_contents_of_jar(path, entry);
        }
        g_ptr_array_add(path, g_strdup(entry));
    }
    return path;
}

const char *jvm_output_place_of(const JvmOutput *self, const char *source) {
    for (unsigned i = 0; i < self->source_roots->len; i++) {
        if (g_str_has_prefix(source, self->source_roots->pdata[i])) {
            return source + strlen(self->source_roots->pdata[i]);
        }
    }
    return NULL;
}

static void find_source_root(JvmOutput *self, const JvmProject *project, const char *source) {
    for (const char *ending = source; ending; ending = path_next_ending(ending)) {
        g_autofree char *class_file =
            g_strdup_printf("%s/%s/%.*s.class", project->job->options->root, self->folder,
                            (int)(strlen(ending) - strlen(".java")), ending);
        g_autofree char *origin = g_strdup_printf("./%s/!%s", self->folder, ending);
        g_autofree char *code = NULL;
        size_t size = 0;
        bool is_test;
        if (g_file_get_contents(class_file, &code, &size, NULL) && size > MAJOR_VERSION_BYTE &&
            g_strcmp0(jvm_sources_find(project->sources, origin, &is_test), source) == 0) {
            g_ptr_array_add(self->source_roots, g_strndup(source, ending - source));
            self->java_version = (unsigned char)code[MAJOR_VERSION_BYTE] - MAJOR_VERSION_OFFSET;
            self->has_parameter_names =
                jvm_project_mentions(project, "[-<.]parameters\\b|spring-boot|springframework\\.boot");
            return;
        }
    }
}

static gboolean has_folder(const void *output, const void *folder) {
    return g_str_equal(((const JvmOutput *)output)->folder, folder);
}

/* Modules are built in order, and a class path lists an output before those that it depends on. */
GPtrArray *jvm_outputs_find(const JvmProject *project, const JvmLaunches *launches) {
    const char *root = project->job->options->root;
    const GPtrArray *sources = jvm_sources_of_java(project->sources);
    GPtrArray *outputs = g_ptr_array_new_with_free_func(free_output);
    for (unsigned i = 0; i < launches->all->len; i++) {
        g_autoptr(GPtrArray) path = jvm_outputs_class_path(launches->all->pdata[i], root);
        for (unsigned k = path->len; k-- > 0;) {
            const char *folder = g_str_equal(path->pdata[k], root) ? "." : path_below(path->pdata[k], root);
            if (folder && g_file_test(path->pdata[k], G_FILE_TEST_IS_DIR) &&
                !g_ptr_array_find_with_equal_func(outputs, folder, has_folder, NULL)) {
                JvmOutput output = {g_strdup(folder), launches->all->pdata[i],
                                    g_ptr_array_new_with_free_func(g_free)};
                g_ptr_array_add(outputs, g_memdup2(&output, sizeof output));
            }
        }
    }
    for (unsigned i = 0; i < sources->len; i++) {
        bool is_placed = false;
        for (unsigned k = 0; k < outputs->len; k++) {
            is_placed = is_placed || jvm_output_place_of(outputs->pdata[k], sources->pdata[i]);
        }
        for (unsigned k = 0; !is_placed && k < outputs->len; k++) {
            find_source_root(outputs->pdata[k], project, sources->pdata[i]);
        }
    }
    return outputs;
}

/* A resource that the build filters differs from its copy, and so has none. Equal files in several modules or
 * source sets cannot be told apart, and have none either. */
char *jvm_outputs_copy_of(const GPtrArray *outputs, const char *root, const char *resource) {
    const char *place = strstr(resource, "resources/");
    g_autofree char *path = g_build_filename(root, resource, NULL);
    g_autoptr(GMappedFile) original = place ? g_mapped_file_new(path, false, NULL) : NULL;
    g_autoptr(GBytes) contents = original ? g_mapped_file_get_bytes(original) : NULL;
    g_autofree char *found = NULL;
    for (unsigned i = 0; contents && i < outputs->len; i++) {
        const JvmOutput *output = outputs->pdata[i];
        g_autofree char *name = g_build_filename(output->folder, strchr(place, '/'), NULL);
        g_autofree char *absolute = g_build_filename(root, name, NULL);
        g_autoptr(GMappedFile) copy = g_mapped_file_new(absolute, false, NULL);
        g_autoptr(GBytes) copied = copy ? g_mapped_file_get_bytes(copy) : NULL;
        if (copied && g_bytes_equal(contents, copied)) {
            if (found) {
                return NULL;
            }
            found = g_steal_pointer(&name);
        }
    }
    return g_steal_pointer(&found);
}
