/* The store is held throughout, so that no other run replaces the one that the findings belong to. */
#include "workflow/suggest.h"

#include "base/files.h"
#include "git/ignored.h"
#include "store/notes.h"
#include "store/store.h"
#include "store/stored_run.h"

/* The lines and verdicts of the run are only true of the files as they were. */
static bool check_is_current(const char *folder, const char *root, GError **error) {
    if (!stored_run_exists(folder)) {
        return fail(error, "there is no run to start from; do 'faultline run' in this folder first");
    }
    g_autoptr(StoredRun) run = stored_run_open(folder, error);
    for (guint i = 0; run && i < run->files->len; i++) {
        const StoredFile *file = &g_array_index(run->files, StoredFile, i);
        if (!file->sha256 && file->role == ROLE_SOURCE) {
            return fail(error, "the last run was imported, so faultline cannot run its tests again; do "
                               "'faultline run' first");
        }
        if (file->sha256 && stored_file_has_changed(file, root)) {
            return fail_at(error, file->path, 0,
                           "it has changed since the last run; do 'faultline run' again first");
        }
    }
    return run != NULL;
}

/* A diff holds a file's text, and that of a file which git ignores is never stored. */
static void store_findings(const Suggestions *found, Spectrum *spectrum, const char *root,
                           Feedback *feedback) {
    g_autoptr(IgnoredFiles) ignored = ignored_files_new(root);
    g_autoptr(json_t) patches = suggestions_json(found, found->patches->len);
    for (size_t i = json_array_size(patches); i-- > 0;) {
        if (ignored_files_hold(ignored,
                               json_string_value(json_object_get(json_array_get(patches, i), "file")))) {
            json_array_remove(patches, i);
        }
    }
    g_autofree char *note = patches_note(spectrum, found->responses, patches);
    g_autoptr(GError) problem = NULL;
    if (!store_save_note(spectrum, PATCHES_NOTE, note, &problem)) {
        feedback_warn(feedback, "%s", problem->message);
    }
}

Suggestions *workflow_suggest(const RunOptions *options, SearchLimits limits, Diagnoser *diagnoser,
                              Spectrum **spectrum, GError **error) {
    g_auto(Places) places = places_of(options);
    g_autoptr(Session) session = check_is_current(places.last, options->root, error)
                                     ? session_open(options, diagnoser->feedback, error)
                                     : NULL;
    *spectrum = session ? store_load(path_below(places.last, options->root), error) : NULL;
    if (!*spectrum) {
        return NULL;
    }
    if ((*spectrum)->failed_count == 0) {
        Suggestions none = {g_array_new(false, false, sizeof(Patch)), .passing = (*spectrum)->test_count};
        return g_memdup2(&none, sizeof none);
    }
    /* Without what an earlier search found, so that searching again gives the same. */
    spectrum_set_note(*spectrum, PATCHES_NOTE, NULL);
    g_autoptr(Diagnosis) diagnosis = diagnoser_diagnose(diagnoser, *spectrum, error);
    Suggestions *found = diagnosis ? mutants_search(session, diagnosis, limits, error) : NULL;
    if (found && found->tried) {
        store_findings(found, *spectrum, options->root, diagnoser->feedback);
    }
    return found;
}
