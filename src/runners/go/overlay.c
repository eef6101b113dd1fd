/* The toolchain's own `testing` is patched, so each version of Go keeps its behaviour. A patch finds a
 * function by its name, and puts a call of agents/go/hooks.go into it without moving a line. */
#include "runners/go/overlay.h"

#include <string.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "runners/go/instrument.h"
#include "runners/go/stand_in.h"
#include "source/syntax/outline.h"

EMBEDDED_DECLARE(go_hooks);
EMBEDDED_DECLARE(go_marks);
EMBEDDED_DECLARE(go_rows);
EMBEDDED_DECLARE(go_session);
EMBEDDED_DECLARE(go_spool);
EMBEDDED_DECLARE(go_script);

typedef struct {
    const char *file, *receiver, *function;
    const char *before; /* the statement of its body before which the text goes; NULL for the first */
    const char *text;
} Patch;

/* Those of one file stand together. */
static const Patch patches[] = {
    {"testing.go", "(m *M)", "Run", NULL, "defer faultlineMain(m)();"},
    {"testing.go", "(m *M)", "before", NULL, "faultlineConfigure();"},
    {"testing.go", NULL, "tRunner", "fn(t)",
     "if faultlineSkips(&t.common) { fn = func(*T) {} }; defer faultlineReplay(t, fn); "
     "defer faultlineBegin(&t.common, fn)();"},
    {"testing.go", "(t *T)", "Parallel", "t.isParallel = true", "defer faultlineParallel(&t.common)();"},
    {"testing.go", "(c *common)", "log", NULL, "faultlineLog(c, s);"},
    {"testing.go", "(c *common)", "Fail", NULL, "faultlineFail(c);"},
    {"fuzz.go", NULL, "fRunner", "fn(f)",
     "if faultlineSkips(&f.common) { fn = func(f *F) { f.SkipNow() } }; defer faultlineBegin(&f.common, "
     "fn)();"},
    {"run_example.go", NULL, "runExample", NULL, "defer faultlineExample(eg, &ok)();"},
};

static const SyntaxNode *find_place(const SyntaxTree *tree, const Patch *patch) {
    NODE_EACH_CHILD (function, tree->root) {
        const SyntaxNode *receiver = node_field(function, "receiver");
        if (!node_has(function, TAG_FUNCTION) || !node_spells(definition_name(function), patch->function) ||
            (patch->receiver ? !node_spells(receiver, patch->receiver) : receiver != NULL)) {
            continue;
        }
        const SyntaxNode *statement = node_child(node_find(function_body(function), TAG_BLOCK), 0);
        while (statement && patch->before && !node_spells(statement, patch->before)) {
            statement = node_next(statement);
        }
        return statement;
    }
    return NULL;
}

static bool add_file(const GoProject *project, json_t *overlay, const char *name, const char *text,
                     size_t size, GError **error) {
    g_autofree char *kept = g_build_filename("go", "testing", name, NULL);
    g_autofree char *stand_in = runner_install(project->job, kept, text, size, error);
    g_autofree char *path = g_build_filename(project->goroot, "src", "testing", name, NULL);
    return stand_in && json_object_set_new(overlay, path, json_string(stand_in)) == 0;
}

static bool patch_file(const GoProject *project, json_t *overlay, const Patch *first, const Patch *end,
                       GError **error) {
    g_autofree char *path = g_build_filename(project->goroot, "src", "testing", first->file, NULL);
    g_autofree char *stand_in = g_build_filename(project->job->workspace, "go", "testing", first->file, NULL);
    g_autofree char *stamp = go_stand_in_stamp(path, false), *note = go_stand_in_note(stand_in, stamp);
    json_object_set_new(overlay, path, json_string(stand_in));
    if (note) {
        return true;
    }
    g_autoptr(SyntaxTree) tree = syntax_parse_file(path);
    g_autoptr(GArray) edits = go_edits_new();
    for (const Patch *patch = first; patch < end; patch++) {
        const SyntaxNode *place = tree ? find_place(tree, patch) : NULL;
        if (!place) {
            return fail_at(error, path, 0,
                           "cannot follow the tests of this version of Go, whose function %s has changed; "
                           "use an older Go or a newer faultline",
                           patch->function);
        }
        g_array_append_val(edits, ((GoEdit){place->start, 0, g_strdup(patch->text)}));
    }
    g_autoptr(GString) text = go_edits_apply(edits, tree);
    return go_stand_in_write(project->job, stand_in, text, stamp, "", error);
}

static bool add_probe(const GoProject *project, json_t *overlay, GError **error) {
#define PROBE_FILE(name)                                                                                     \
    { "faultline_" #name ".go", EMBEDDED(go_##name), EMBEDDED_SIZE(go_##name) }
    const struct {
        const char *name, *text;
        size_t size;
    } files[] = {PROBE_FILE(hooks), PROBE_FILE(marks), PROBE_FILE(rows), PROBE_FILE(session),
                 PROBE_FILE(spool)};
    bool ok = true;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(files); i++) {
        ok = add_file(project, overlay, files[i].name, files[i].text, files[i].size, error);
    }
    for (const Patch *first = patches, *end = first; ok && first < patches + G_N_ELEMENTS(patches);
         first = end) {
        while (end < patches + G_N_ELEMENTS(patches) && g_str_equal(end->file, first->file)) {
            end++;
        }
        ok = patch_file(project, overlay, first, end, error);
    }
    return ok;
}

static char *overlay_path(const GoProject *project) {
    return g_build_filename(project->job->scratch, "overlay.json", NULL);
}

json_t *go_overlay_install(GoProject *project, GError **error) {
    json_t *overlay = json_object();
    g_autofree char *script =
        runner_install(project->job, "go/bin/go", EMBEDDED(go_script), EMBEDDED_SIZE(go_script), error);
    if (!script || !add_probe(project, overlay, error)) {
        json_decref(overlay);
        return NULL;
    }
    chmod(script, 0755);
    g_autofree char *folder = g_path_get_dirname(script);
    g_autofree char *search = g_strjoin(":", folder, g_getenv("PATH"), NULL);
    g_autofree char *path = overlay_path(project);
    const char *const settings[][2] = {
        {"PATH", search}, {"FAULTLINE_GO", project->program}, {"FAULTLINE_OVERLAY", path}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        project->environment = g_environ_setenv(project->environment, settings[i][0], settings[i][1], true);
    }
    if (project->flags && !g_str_equal(project->argv->pdata[0], "sh")) {
        g_free(project->argv->pdata[0]);
        project->argv->pdata[0] = g_steal_pointer(&script);
    }
    return overlay;
}

bool go_overlay_write(const GoProject *project, json_t *probe, json_t *files, GError **error) {
    json_object_update(files, probe);
    json_t *overlay = json_pack("{s:O}", "Replace", files);
    g_autofree char *path = overlay_path(project);
    bool ok = json_dump_file(overlay, path, 0) == 0 || fail_errno(error, path, "write");
    json_decref(overlay);
    return ok;
}
