/* An edit to a source that is compiled by itself needs only the programs to be linked again. */
#include "runners/native/build/stale.h"

#include "base/walk.h"
#include "runners/mirror.h"
#include "runners/native/build/products.h"
#include "runners/native/cases/pattern.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define SOURCE "\\.(c|cc|cpp|cxx|c\\+\\+|C)$"
#define HEADER "\\.(h|hh|hpp|hxx|h\\+\\+|[it]pp|in[cl]?|def|tab|tbl|x)$"

typedef struct {
    const Build *build;
    GPtrArray *endings; /* with which an #include of a changed source would end */
    bool is_everything;
    bool was_cut_short; /* a tool that was killed may have left an empty product */
} Search;

static WalkStep find_include(const char *path, const struct stat *file, void *data) {
    const Search *self = data;
    g_autofree char *text = NULL;
    if (S_ISREG(file->st_mode) && pattern_matches(SOURCE "|" HEADER, path) &&
        g_file_get_contents(path, &text, NULL, NULL)) {
        for (unsigned i = 0; i < self->endings->len; i++) {
            if (strstr(text, self->endings->pdata[i])) {
                return WALK_STOP;
            }
        }
    }
    return WALK_ON;
}

/* A file that came from the user may have no rule, so it is only made old. */
static WalkStep forget(const char *path, const struct stat *file, void *data) {
    const Search *self = data;
    bool is_program = file->st_mode & S_IXUSR && !strchr(strrchr(path, '/'), '.');
    if (S_ISREG(file->st_mode) && (self->is_everything || is_program) && is_built_file(path)) {
        g_autofree char *original = build_original_path(self->build, path);
        access(original, F_OK) == 0 ? utimensat(AT_FDCWD, path, (struct timespec[]){{1}, {1}}, 0)
                                    : unlink(path);
    } else if (self->was_cut_short && S_ISREG(file->st_mode) && file->st_size == 0 &&
               strrchr(path, '/')[1] != '.') {
        g_autofree char *original = build_original_path(self->build, path);
        if (access(original, F_OK) != 0) {
            unlink(path);
        }
    }
    return g_str_has_suffix(path, "/CMakeFiles") ? WALK_PAST : WALK_ON;
}

void stale_products_forget(const Build *build, const Changes *changes, bool knows_headers) {
    g_autoptr(GPtrArray) endings = g_ptr_array_new_with_free_func(g_free);
    Search search = {build, endings,
                     changes->has_removed || changes->is_unknown || (changes->has_scripts && !knows_headers),
                     changes->is_unknown};
    for (unsigned i = 0; i < changes->written->len && !knows_headers; i++) {
        const char *path = changes->written->pdata[i], *slash = strrchr(path, '/');
        search.is_everything |= pattern_matches(HEADER, path);
        if (pattern_matches(SOURCE, path)) {
            g_ptr_array_add(endings, g_strconcat(slash ? slash + 1 : path, "\"", NULL));
        }
    }
    if (!search.is_everything && endings->len > 0) {
        search.is_everything = !walk_tree(build->folder, find_include, &search);
    }
    if (search.is_everything || endings->len > 0) {
        walk_tree(build->folder, forget, &search);
    }
}

static int compare_latest_first(const void *a, const void *b) {
    int64_t first = (*(Product *const *)a)->time, second = (*(Product *const *)b)->time;
    return (first < second) - (first > second);
}

/* A program that was made by another ends up the older of the two, and is made again. One that is out of date
 * must stay so. */
void stale_programs_renew(const Build *build) {
    g_autoptr(GPtrArray) products = products_find(build->folder);
    g_ptr_array_sort(products, compare_latest_first);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    for (unsigned i = 0; i < products->len; i++) {
        const Product *product = products->pdata[i];
        now.tv_nsec = MIN(now.tv_nsec + 1, 999999999);
        if (product->is_program && product->time > (int64_t)2 * G_USEC_PER_SEC) {
            utimensat(AT_FDCWD, product->path, (struct timespec[]){now, now}, 0);
        }
    }
}

void stale_programs_remove(const Build *build) {
    g_autoptr(GPtrArray) products = products_find(build->tree);
    for (unsigned i = 0; i < products->len; i++) {
        const Product *product = products->pdata[i];
        if (product->is_program) {
            unlink(product->path);
        }
    }
}
