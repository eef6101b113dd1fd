/* Tries each format of run in turn on a path, and says what was expected if none fits. */
#include "store/load.h"

#include <unistd.h>

#include "formats/gzoltar/gzoltar.h"
#include "formats/tcm.h"
#include "store/store.h"
#include "store/store_folder.h"

typedef struct {
    /* The file or folder to read, where `path` holds a run of this format; else NULL. */
    char *(*find)(const char *path);
    Spectrum *(*read)(const char *found, GError **error);
} RunFormat;

static const RunFormat formats[] = {
    {store_find, store_load},
    {gzoltar_find, gzoltar_read},
    {tcm_find, tcm_read},
};

Spectrum *load_spectrum(const char *path, GError **error) {
    if (!path) {
        g_autofree char *last = store_last_run(error);
        return last ? store_load(last, error) : NULL;
    }
    if (!g_str_equal(path, "-") && access(path, R_OK) != 0) {
        fail_errno(error, path, "open");
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *found = formats[i].find(path);
        if (found) {
            return formats[i].read(found, error);
        }
    }
    fail_at(error, path, 0,
            "the folder holds no run; name a stored run, a TCM file, or the one folder with GZoltar's "
            "matrix.txt and spectra.csv");
    return NULL;
}
