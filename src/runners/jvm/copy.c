/* The changed Java files are compiled by a warm javac, straight into the copy's outputs. Where that changes
 * what other files see, such as a signature or a constant, the files that hold its name are compiled too.
 * Before the next variant, each class that was touched is put back. */
#include "runners/jvm/copy.h"

#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/walk.h"
#include "runners/jvm/results.h"
#include "runners/mirror.h"
#include "runners/probe_fields.h"

/* What the build may turn into something else: other languages, and whatever else lies in a source set. */
#define BUILD_INPUT "\\.(kt|scala|groovy)$|(^|/)src/(main|\\w*[Tt]est\\w*)/(?!(java|javadoc)/.*\\.(html|md)$)"

enum { OLDEST_JAVA = 8 };
#define POLL_SECONDS 0.025

struct JvmCopy {
    const JvmProject *project;
    const char *root;
    char *folder;
    GPtrArray *outputs;
    ProbeServer *compiler;
    GHashTable *touched; /* the paths of the classes that differ from the project's */
    char *applied;       /* the hash of the files that it holds, or NULL */
    GHashTable *plain;   /* sources that have been seen to compile without the build tool */
};

/* The building of one variant. */
typedef struct {
    JvmCopy *copy;
    const Variant *variant;
    GHashTable *due;   /* a set of the sources that are to be compiled */
    GHashTable *names; /* a set of those that have changed their meaning */
    char *problems;    /* the compiler's words */
} Build;

static GHashTable *string_set(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void build_clear(Build *self) {
    g_hash_table_unref(self->due);
    g_hash_table_unref(self->names);
    g_free(self->problems);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, build_clear)

JvmCopy *jvm_copy_new(const JvmProject *project, const JvmLaunches *launches) {
    JvmCopy *self = g_new(JvmCopy, 1);
    /* Some tests depend on the name of their folder. */
    g_autofree char *name = g_path_get_basename(project->job->options->root);
    *self = (JvmCopy){project,
                      project->job->options->root,
                      g_build_filename(project->job->scratch, "direct", name, NULL),
                      jvm_outputs_find(project, launches),
                      probe_server_new(),
                      .touched = string_set(),
                      .plain = string_set()};
    return self;
}

void jvm_copy_free(JvmCopy *self) {
    probe_server_free(self->compiler);
    g_ptr_array_unref(self->outputs);
    g_hash_table_unref(self->touched);
    g_hash_table_unref(self->plain);
    g_free(self->folder);
    g_free(self->applied);
    g_free(self);
}

const char *jvm_copy_folder(const JvmCopy *self) {
    return self->folder;
}

char *jvm_move_paths(const char *text, const char *root, const char *folder) {
    g_autofree char *escaped = g_regex_escape_string(root, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.-])%s(?![\\w.-]|/\\.faultline/)", escaped);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, folder, 0, NULL);
}

static bool restore_classes(JvmCopy *self, GError **error) {
    g_autoptr(GList) names = g_hash_table_get_keys(self->touched);
    for (GList *name = names; name; name = name->next) {
        g_autofree char *from = g_build_filename(self->root, name->data, NULL);
        g_autofree char *to = g_build_filename(self->folder, name->data, NULL);
        g_autofree char *code = NULL;
        size_t size = 0;
        unlink(to);
        if (g_file_get_contents(from, &code, &size, NULL) &&
            !g_file_set_contents_full(to, code, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, error)) {
            return false;
        }
    }
    g_hash_table_remove_all(self->touched);
    return true;
}

static void remove_classes(JvmCopy *self, const JvmOutput *output, const char *place) {
    g_autofree char *folder = g_build_filename(self->folder, output->folder, NULL);
    const char *const endings[] = {".class", "$*.class"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *pattern =
            g_strdup_printf("%.*s%s", (int)(strlen(place) - strlen(".java")), place, endings[i]);
        g_autoptr(GPtrArray) classes = files_matching(folder, pattern);
        for (unsigned k = 0; k < classes->len; k++) {
            unlink(classes->pdata[k]);
            g_hash_table_add(self->touched, g_strdup(path_below(classes->pdata[k], self->folder)));
        }
    }
}

static char *read_source(const JvmCopy *self, const char *source) {
    g_autofree char *path = g_build_filename(self->folder, source, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* A name in a comment costs only time. */
static void note_changed_name(Build *self, const char *name) {
    const GPtrArray *sources = jvm_sources_of_java(self->copy->project->sources);
    bool is_new = g_hash_table_add(self->names, g_strdup(name));
    for (unsigned i = 0; is_new && i < sources->len; i++) {
        g_autofree char *text = read_source(self->copy, sources->pdata[i]);
        if (text && strstr(text, name)) {
            g_hash_table_add(self->due, g_strdup(sources->pdata[i]));
        }
    }
}

/* agents/jvm/faultline/agent/Compiler.java describes it. */
static GString *write_request(const JvmCopy *self, const JvmOutput *output, const GPtrArray *sources) {
    bool is_utf8 = true;
    for (unsigned i = 0; i < sources->len; i++) {
        g_autofree char *text = read_source(self, sources->pdata[i]);
        is_utf8 = is_utf8 && (!text || g_utf8_validate(text, -1, NULL));
    }
    g_autoptr(GPtrArray) entries = jvm_outputs_class_path(output->launch, self->root);
    g_ptr_array_add(entries, NULL);
    g_autofree char *joined = g_strjoinv(":", (char **)entries->pdata);
    g_autofree char *class_path = jvm_move_paths(joined, self->root, self->folder);
    g_autofree char *version = g_strdup_printf("%u", MAX(output->java_version, OLDEST_JAVA));
    const char *const options[] = {
        "-g",         "-nowarn",   "-implicit:none",
        "-source",    version,     "-target",
        version,      "-encoding", is_utf8 ? "UTF-8" : "ISO-8859-1",
        "-classpath", class_path,  output->has_parameter_names ? "-parameters" : "-g"};
    GString *request = g_string_new(NULL);
    g_string_printf(request, "%s/%s\t%s/%s\t%zu\t", self->root, output->folder, self->folder, output->folder,
                    G_N_ELEMENTS(options));
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        probe_append_field(request, options[i], '\t');
    }
    for (unsigned i = 0; i < sources->len; i++) {
        g_autofree char *path = g_build_filename(self->folder, sources->pdata[i], NULL);
        probe_append_field(request, path, i + 1 < sources->len ? '\t' : '\n');
    }
    return request;
}

static CopyState read_reply(Build *self, const JvmOutput *output, const char *reply) {
    g_auto(GStrv) records = g_strsplit(reply, "\n", -1);
    for (char **record = records; *record && strchr(*record, '\t'); record++) {
        const char *value = probe_unescape(strchr(*record, '\t') + 1);
        if (g_str_has_prefix(*record, "class\t")) {
            g_hash_table_add(self->copy->touched, g_build_filename(output->folder, value, NULL));
        } else if (g_str_has_prefix(*record, "changed\t")) {
            note_changed_name(self, value);
        } else if (*value) {
            self->problems = jvm_move_paths(value, self->copy->folder, ".");
        }
    }
    return self->problems ? COPY_FAILED : COPY_READY;
}

static bool await_compiler(const Build *self, GError **error) {
    for (ProcessEnd end; !probe_server_wait(self->copy->compiler, POLL_SECONDS, &end);) {
        int64_t deadline = self->variant->deadline;
        if (process_interrupted(error) || (deadline && g_get_monotonic_time() >= deadline &&
                                           !fail(error, "the time for experiments is over"))) {
            probe_server_interrupt(self->copy->compiler);
            /* It may have written classes of which we have not heard, so the next variant needs a new copy.
             */
            remove_tree(self->copy->folder, NULL);
            return false;
        }
    }
    return true;
}

static CopyState compile(Build *self, const JvmOutput *output, const GPtrArray *sources, GError **error) {
    const JvmProject *project = self->copy->project;
    const char *const argv[] = {output->launch->java, "-XX:TieredStopAtLevel=1",  "-XX:+UseSerialGC",
                                "-XX:-UsePerfData",   JVM_SERVER_OPTIONS,         "-cp",
                                project->agent,       "faultline.agent.Compiler", NULL};
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(GString) request = write_request(self->copy, output, sources);
    g_autofree char *request_path = g_build_filename(project->job->scratch, "request", NULL);
    g_autofree char *reply_path = g_build_filename(project->job->scratch, "reply", NULL);
    g_autofree char *reply = NULL;
    unlink(request_path);
    unlink(reply_path);
    if (!g_file_set_contents_full(request_path, request->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, error) ||
        !probe_server_call(self->copy->compiler, &(ProcessSpec){argv, (const char **)environment},
                           project->job->scratch, error) ||
        !await_compiler(self, error)) {
        return COPY_FAILED;
    }
    /* There is no reply from a Java that has no compiler. */
    return g_file_get_contents(reply_path, &reply, NULL, NULL) ? read_reply(self, output, reply)
                                                               : COPY_NEEDS_TOOL;
}

/* Compiles the output's sources that are due, and again with more of them as long as more become so. */
static CopyState build_output(Build *self, const JvmOutput *output, GError **error) {
    CopyState state = COPY_READY;
    for (unsigned done = 0; state == COPY_READY;) {
        g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GList) due = g_hash_table_get_keys(self->due);
        for (GList *source = due; source; source = source->next) {
            if (jvm_output_place_of(output, source->data) && folder_holds(self->copy->folder, source->data)) {
                g_ptr_array_add(sources, g_strdup(source->data));
            }
        }
        if (sources->len == done) {
            break;
        }
        for (done = 0; done < sources->len; done++) {
            remove_classes(self->copy, output, jvm_output_place_of(output, sources->pdata[done]));
        }
        state = compile(self, output, sources, error);
    }
    return state;
}

static const JvmOutput *output_of(const JvmCopy *self, const char *source) {
    for (unsigned i = 0; i < self->outputs->len; i++) {
        if (jvm_output_place_of(self->outputs->pdata[i], source)) {
            return self->outputs->pdata[i];
        }
    }
    return NULL;
}

/* Adds the file to `files`, with the copy that the build makes of it. Returns false if it needs the tool. */
static bool place_file(const JvmCopy *self, VariantFile file, GArray *files, GPtrArray *names) {
    g_array_append_val(files, file);
    if (g_str_has_suffix(file.path, ".java")) {
        return output_of(self, file.path) && !g_str_has_suffix(file.path, "module-info.java");
    }
    char *copy = jvm_outputs_copy_of(self->outputs, self->root, file.path);
    if (!copy) {
        return !jvm_is_build_script(file.path) &&
               !g_regex_match_simple(BUILD_INPUT, file.path, G_REGEX_RAW, 0);
    }
    file.path = copy;
    g_ptr_array_add(names, copy);
    g_array_append_val(files, file);
    return true;
}

static CopyState build(Build *self, GError **error) {
    JvmCopy *copy = self->copy;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(VariantFile));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < self->variant->file_count; i++) {
        if (!place_file(copy, self->variant->files[i], files, names)) {
            return COPY_NEEDS_TOOL;
        }
    }
    Variant placed = {.files = (VariantFile *)files->data, .file_count = files->len};
    if (!mirror_update(copy->root, copy->folder, &placed, error) || !restore_classes(copy, error)) {
        return COPY_FAILED;
    }
    for (unsigned i = 0; i < self->variant->file_count; i++) {
        const VariantFile *file = &self->variant->files[i];
        const JvmOutput *output = g_str_has_suffix(file->path, ".java") ? output_of(copy, file->path) : NULL;
        if (output && file->contents) {
            g_hash_table_add(self->due, g_strdup(file->path));
        } else if (output) {
            g_autofree char *name = g_path_get_basename(file->path);
            *strrchr(name, '.') = '\0';
            remove_classes(copy, output, jvm_output_place_of(output, file->path));
            note_changed_name(self, name);
        }
    }
    CopyState state = COPY_READY;
    for (unsigned i = 0; state == COPY_READY && i < copy->outputs->len; i++) {
        state = build_output(self, copy->outputs->pdata[i], error);
    }
    return state;
}

/* A failure may be ours, as where the build runs an annotation processor. Then the project's own text fails
 * too. */
static CopyState judge_failure(const Build *failed, GError **error) {
    JvmCopy *self = failed->copy;
    g_auto(Build) original = {self, &(Variant){.deadline = failed->variant->deadline}, string_set(),
                              string_set()};
    g_autoptr(GList) sources = g_hash_table_get_keys(failed->due);
    for (GList *source = sources; source; source = source->next) {
        if (!g_hash_table_contains(self->plain, source->data)) {
            g_hash_table_add(original.due, g_strdup(source->data));
        }
    }
    CopyState state = g_hash_table_size(original.due) ? build(&original, error) : COPY_READY;
    if (state != COPY_READY) {
        return original.problems ? COPY_NEEDS_TOOL : state;
    }
    for (GList *source = sources; source; source = source->next) {
        g_hash_table_add(self->plain, g_strdup(source->data));
    }
    g_set_error(error, FAULTLINE_ERROR, FAULTLINE_ERROR_RED, "the variant does not compile:\n%s",
                failed->problems);
    return COPY_FAILED;
}

static char *hash_files(const Variant *variant) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA1);
    for (const VariantFile *file = variant->files; file < variant->files + variant->file_count; file++) {
        ssize_t size = file->contents ? (ssize_t)g_bytes_get_size(file->contents) : -1;
        g_checksum_update(hash, (const guchar *)file->path, (gssize)strlen(file->path) + 1);
        g_checksum_update(hash, (const guchar *)&size, sizeof size);
        if (size > 0) {
            g_checksum_update(hash, g_bytes_get_data(file->contents, NULL), size);
        }
    }
    return g_strdup(g_checksum_get_string(hash));
}

CopyState jvm_copy_apply(JvmCopy *self, const Variant *variant, GError **error) {
    g_autofree char *hash = hash_files(variant);
    if (g_strcmp0(hash, self->applied) == 0) {
        return COPY_READY;
    }
    g_clear_pointer(&self->applied, g_free);
    g_auto(Build) attempt = {self, variant, string_set(), string_set()};
    CopyState state = build(&attempt, error);
    self->applied = state == COPY_READY ? g_steal_pointer(&hash) : NULL;
    return attempt.problems ? judge_failure(&attempt, error) : state;
}
