#include "formats/load.h"

#include <unistd.h>

#include "formats/gzoltar.h"
#include "formats/tcm.h"

typedef struct {
    /* The file or folder to read, where `path` holds a run of this format; else NULL. */
    char *(*find)(const char *path);
    Spectrum *(*read)(const char *found, GError **error);
} RunFormat;

static const RunFormat formats[] = {
    {gzoltar_find, gzoltar_read},
    {tcm_find, tcm_read},
};

Spectrum *load_spectrum(const char *path, GError **error) {
    if (!path) {
        fail(error, "there is no stored run here; start with 'faultline run', or name a run");
        return NULL;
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
