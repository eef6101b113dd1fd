/* Runs a fuzz target, without libFuzzer, on each seed in a folder and on a few seeded corruptions of it. */
#include <glib.h>
#include <stdio.h>

#include "base/random.h"
#include "support.h"

enum { CORRUPTIONS = 40 };

static void replay(const char *seed, size_t size) {
    LLVMFuzzerTestOneInput((const uint8_t *)seed, size);
    Random random = random_seeded(size, 0);
    for (int i = 0; size && i < CORRUPTIONS; i++) {
        uint32_t kept = i % 2 ? (uint32_t)size : 1 + random_below(&random, (uint32_t)size);
        g_autofree uint8_t *bytes = g_memdup2(seed, kept);
        bytes[random_below(&random, kept)] = (uint8_t)random_next(&random);
        LLVMFuzzerTestOneInput(bytes, kept);
    }
}

int main(int count, char **arguments) {
    g_autoptr(GDir) folder = count == 2 ? g_dir_open(arguments[1], 0, NULL) : NULL;
    int seeds = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder)); seeds++) {
        g_autofree char *path = g_build_filename(arguments[1], name, NULL);
        g_autofree char *seed = NULL;
        gsize size = 0;
        if (!g_file_get_contents(path, &seed, &size, NULL)) {
            return 1;
        }
        replay(seed, size);
    }
    printf("%d seeds\n", seeds);
    return seeds == 0;
}
