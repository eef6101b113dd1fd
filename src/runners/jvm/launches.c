/* A build tool may hand a password to the tests as a property or a variable. The joined file outlives the
 * run, so it keeps only the settings whose values are no secret. A test that needs another then behaves
 * differently when it is started directly, and is left to the build tool (variants.c). */
#include "runners/jvm/launches.h"

#include <string.h>

#include "base/files.h"
#include "base/walk.h"
#include "runners/probe_fields.h"
#include "store/store_folder.h"

#define JOINED_FILE "jvm/launches"

/* What belongs to the build tool's own way of running tests: agents, ours among them, and modules, which are
 * put on the class path instead. Mockito's agent is the tests' own. */
#define TOOL_OPTION                                                                                          \
    "^(-agentlib|-Xrunjdwp|-javaagent:.*(faultline-agent|jacoco)|--module-path|--patch-module|--add-"        \
    "modules=ALL-MODULE|"                                                                                    \
    "--add-reads|-D(jdk\\.module|sun\\.|java\\.security\\.manager=worker|org\\.gradle\\.internal|user\\."    \
    "dir=))"

static void free_launch(void *data) {
    JvmLaunch *launch = data;
    g_free(launch->java);
    g_free(launch->version);
    g_free(launch->folder);
    g_ptr_array_unref(launch->class_path);
    g_ptr_array_unref(launch->options);
    g_ptr_array_unref(launch->variables);
    g_string_free(launch->tests, true);
    g_free(launch);
}

void jvm_launches_free(JvmLaunches *self) {
    g_ptr_array_unref(self->all);
    g_hash_table_unref(self->homes);
    g_hash_table_unref(self->failures);
    g_ptr_array_unref(self->names);
    g_free(self);
}

static void add_test(JvmLaunches *self, const char *name, JvmLaunch *launch) {
    if (!g_hash_table_contains(self->homes, name)) {
        char *kept = g_strdup(name);
        g_ptr_array_add(self->names, kept);
        g_hash_table_insert(self->homes, kept, launch);
    }
}

static void read_detail(JvmLaunches *self, JvmLaunch *launch, const char *record, char *value) {
    if (g_str_has_prefix(record, "test\t") && launch->folder) {
        if (!g_hash_table_contains(self->homes, value)) {
            g_string_append_printf(launch->tests, "%s\n", record);
        }
        add_test(self, value, launch);
    } else if (g_str_has_prefix(record, "folder\t") && !launch->folder) {
        launch->folder = g_strdup(value);
    } else if (g_str_has_prefix(record, "version\t") && !launch->version) {
        launch->version = g_strdup(value);
    } else if (g_str_has_prefix(record, "path\t")) {
        if (!g_ptr_array_find_with_equal_func(launch->class_path, value, g_str_equal, NULL)) {
            g_ptr_array_add(launch->class_path, g_strdup(value));
        }
    } else if (g_str_has_prefix(record, "variable\t")) {
        g_ptr_array_add(launch->variables, g_strdup(value));
    } else if (g_str_has_prefix(record, "option\t") &&
               !g_regex_match_simple(TOOL_OPTION, value, G_REGEX_RAW, 0)) {
        g_ptr_array_add(launch->options, g_strdup(value));
    }
}

JvmLaunches *jvm_launches_parse(char **records) {
    JvmLaunches *self = g_new(JvmLaunches, 1);
    *self = (JvmLaunches){g_ptr_array_new_with_free_func(free_launch), g_ptr_array_new_with_free_func(g_free),
                          g_hash_table_new(g_str_hash, g_str_equal),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    JvmLaunch *launch = NULL;
    for (char **record = records; *record; record++) {
        g_auto(GStrv) fields = g_strsplit(*record, "\t", 3);
        g_autofree char *value = fields[0] && fields[1] ? probe_unescape(g_strdup(fields[1])) : NULL;
        if (value && g_str_equal(fields[0], "java")) {
            launch = g_new(JvmLaunch, 1);
            *launch = (JvmLaunch){.java = g_strdup(value),
                                  .class_path = g_ptr_array_new_with_free_func(g_free),
                                  .options = g_ptr_array_new_with_free_func(g_free),
                                  .variables = g_ptr_array_new_with_free_func(g_free),
                                  .tests = g_string_new(NULL)};
            g_ptr_array_add(self->all, launch);
        } else if (value && g_str_equal(fields[0], "fails")) {
            add_test(self, value, NULL);
            g_hash_table_add(self->failures, g_strdup(value));
        } else if (value && launch) {
            read_detail(self, launch, *record, value);
        }
    }
    return self;
}

/* A jar is called NAME-VERSION.jar. */
static void declare_libraries(const JvmLaunches *self, const RunJob *job) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < self->all->len; i++) {
        const JvmLaunch *launch = self->all->pdata[i];
        if (g_hash_table_add(seen, launch->java)) {
            catalog_add_dependency(job->catalog, (Dependency){"java", launch->version, launch->java});
        }
        for (unsigned k = 0; k < launch->class_path->len; k++) {
            char *path = launch->class_path->pdata[k];
            if (g_str_has_suffix(path, ".jar") && !path_below(path, job->options->root) &&
                g_hash_table_add(seen, path)) {
                g_autofree char *name = g_path_get_basename(path);
                *strrchr(name, '.') = '\0';
                g_auto(GStrv) parts = g_regex_split_simple("-(\\d.*)", name, G_REGEX_RAW, 0);
                if (parts[0]) {
                    catalog_add_dependency(job->catalog, (Dependency){parts[0], parts[1], path});
                }
            }
        }
    }
}

static bool may_be_secret(const JvmProject *project, const char *record) {
    bool is_setting = g_str_has_prefix(record, "variable\t") || g_str_has_prefix(record, "option\t-D");
    const char *value = is_setting ? strchr(record, '=') : NULL;
    return value && !strstr(project->settings, value + 1) &&
           !g_regex_match_simple("^=(true|false|UTF-8|\\w{1,3})$", value, G_REGEX_RAW, 0) &&
           !(value[1] == '/' && g_file_test(value + 1, G_FILE_TEST_EXISTS));
}

JvmLaunches *jvm_launches_gather(const JvmProject *project, const GPtrArray *failures) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) files = files_matching(project->launches, "*");
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *part = NULL;
        g_file_get_contents(files->pdata[i], &part, NULL, NULL);
        g_string_append_printf(text, "%s\n", part ? part : "");
    }
    for (unsigned i = 0; i < failures->len; i++) {
        probe_append_field(text, "fails", '\t');
        probe_append_field(text, failures->pdata[i], '\n');
    }
    g_auto(GStrv) records = g_strsplit(text->str, "\n", -1);
    g_string_truncate(text, 0);
    for (char **record = records; *record; record++) {
        if (!may_be_secret(project, *record)) {
            g_string_append_printf(text, "%s\n", *record);
        }
    }
    g_autofree char *path = g_build_filename(project->job->workspace, JOINED_FILE, NULL);
    g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    JvmLaunches *self = jvm_launches_parse(records);
    declare_libraries(self, project->job);
    return self;
}

/* A command that works in a scratch space of its own has no workspace but the store's. */
JvmLaunches *jvm_launches_load(const JvmProject *project) {
    g_autofree char *path =
        g_build_filename(project->job->options->root, STORE_NAME, "work", JOINED_FILE, NULL);
    g_autofree char *text = NULL;
    struct stat file;
    if (stat(path, &file) == 0 && !jvm_sources_changed_since(project->sources, file.st_mtim)) {
        g_file_get_contents(path, &text, NULL, NULL);
    }
    g_auto(GStrv) records = g_strsplit(text ? text : "", "\n", -1);
    return jvm_launches_parse(records);
}
