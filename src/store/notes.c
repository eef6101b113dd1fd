/* The note is written to a copy, since a journal that a kill left beside the run would bar every reader. */
#include "store/notes.h"

#include <stdio.h>

#include "base/files.h"
#include "store/store_folder.h"
#include "store/stored_run.h"

static bool set_property(const char *path, const char *key, const char *value, GError **error) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL); /* never taken for a URI */
    char *script =
        sqlite3_mprintf("PRAGMA journal_mode = OFF; REPLACE INTO properties VALUES (%Q, %Q)", key, value);
    sqlite3 *database = NULL;
    bool ok = (sqlite3_open_v2(absolute, &database, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
               sqlite3_exec(database, script, NULL, NULL, NULL) == SQLITE_OK) ||
              fail_at(error, path, 0, "cannot save the run: %s", sqlite3_errmsg(database));
    sqlite3_close(database);
    sqlite3_free(script);
    return ok;
}

bool store_save_note(Spectrum *spectrum, const char *kind, const char *text, GError **error) {
    spectrum_set_note(spectrum, kind, text);
    g_autofree char *key = g_strconcat(NOTE_PREFIX, kind, NULL);
    g_autofree char *draft = g_build_filename(spectrum->folder, ".noting", NULL);
    g_autofree char *copy = g_build_filename(draft, RUN_FILE, NULL);
    g_autofree char *run = g_build_filename(spectrum->folder, RUN_FILE, NULL);
    bool ok = remove_tree(draft, error) && store_copy_run(spectrum->folder, draft, error) &&
              set_property(copy, key, text, error) &&
              (rename(copy, run) == 0 || fail_errno(error, run, "write"));
    remove_tree(draft, NULL);
    return ok;
}
