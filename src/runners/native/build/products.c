/* A product is known by the section that agents/c/counters.ld makes. */
#include "runners/native/build/products.h"

#include "base/strings.h"
#include "base/walk.h"
#include "c/exchange.h"
#include "runners/native/gcov/increments.h"

#include <stdlib.h>
#include <string.h>

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && (**prefixes != *text || !g_str_has_prefix(text, *prefixes))) {
        prefixes++;
    }
    return *prefixes != NULL;
}

static void read_symbols(Product *self, Elf *file) {
    static const char *const thread_starters[] = {
        "pthread_create", "thrd_create", "_ZNSt6thread", "timer_create", "aio_", "mq_notify", NULL};
    static const char *const sanitizers[] = {"__asan_init", "__tsan_init",   "__msan_init",
                                             "__lsan_init", "__hwasan_init", NULL};
    static const char *const frameworks[] = {"_ZN7testing8internal23MakeAndRegisterTestInfo",
                                             "_ZN5Catch7AutoReg",
                                             "_ZN5boost9unit_test9ut_detail",
                                             "__wrap__cmocka_run_group_tests",
                                             "__wrap_UnityDefaultTestRun",
                                             "srunner_create",
                                             NULL};
    bool sanitized = false;
    for (ElfSymbols each = elf_file_symbols(file); elf_symbols_next(&each);) {
        /* The probe's own use of dlopen is weak. */
        bool loads = g_str_has_prefix(each.name, "dlopen") && GELF_ST_BIND(each.symbol.st_info) != STB_WEAK;
        self->may_thread |= loads || starts_with_any(each.name, thread_starters);
        self->is_program |= g_str_equal(each.name, SERVER_SYMBOL);
        sanitized |= starts_with_any(each.name, sanitizers);
        self->has_cases |= starts_with_any(each.name, frameworks);
    }
    /* A sanitizer starts before the server does, and remembers its process. */
    self->can_serve = self->is_program && !sanitized;
}

static void free_product(void *data) {
    Product *self = data;
    g_free(self->path);
    g_free(self);
}

static WalkStep collect_candidate(const char *path, const struct stat *file, void *paths) {
    if (S_ISREG(file->st_mode) && (file->st_mode & S_IXUSR)) {
        g_ptr_array_add(paths, g_strdup(path));
    }
    return WALK_ON;
}

static bool is_among(GPtrArray *products, const char *library) {
    for (unsigned i = 0; i < products->len; i++) {
        const Product *product = products->pdata[i];
        if (!product->is_program && g_str_has_prefix(strrchr(product->path, '/') + 1, library)) {
            return true;
        }
    }
    return false;
}

static bool needs_other_libraries(const Product *self, GPtrArray *products) {
    static const char *const threadless[] = {
        "libc.so",  "libm.so", "libgcc_s.so", "libstdc++.so", "libpthread.so", "libdl.so", "librt.so",
        "ld-linux", "libz.so", "libgtest",    "libgmock",     "libcmocka.so",  NULL};
    g_autoptr(Elf) file = elf_file_open(self->path);
    GElf_Shdr header;
    Elf_Data *entries = elf_getdata(elf_file_section(file, ".dynamic", &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
        const char *library =
            entry.d_tag == DT_NEEDED ? elf_strptr(file, header.sh_link, entry.d_un.d_val) : NULL;
        if (library && !starts_with_any(library, threadless) && !is_among(products, library)) {
            return true;
        }
    }
    return false;
}

/* Takes the paths of those that are products. */
static GPtrArray *read_products(GPtrArray *paths) {
    sort_strings(paths);
    GPtrArray *products = g_ptr_array_new_with_free_func(free_product);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(Elf) file = elf_file_open(paths->pdata[i]);
        if (file && elf_file_section(file, COUNTER_SECTION, &(GElf_Shdr){0})) {
            Product *product = g_new0(Product, 1);
            product->path = g_steal_pointer(&paths->pdata[i]);
            read_symbols(product, file);
            struct stat about = {0};
            stat(product->path, &about);
            product->time = about.st_mtim.tv_sec * G_USEC_PER_SEC + about.st_mtim.tv_nsec / 1000;
            g_ptr_array_add(products, product);
        }
    }
    for (unsigned i = 0; i < products->len; i++) {
        Product *product = products->pdata[i];
        product->may_thread |= needs_other_libraries(product, products);
    }
    return products;
}

GPtrArray *products_find(const char *folder) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    walk_tree(folder, collect_candidate, paths);
    return read_products(paths);
}

static WalkStep collect_library(const char *path, const struct stat *file, void *paths) {
    return strstr(strrchr(path, '/'), ".so") ? collect_candidate(path, file, paths) : WALK_ON;
}

GPtrArray *products_find_around(const char *folder, const char *path) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    walk_tree(folder, collect_library, paths);
    if (!g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL)) {
        g_ptr_array_add(paths, g_strdup(path));
    }
    return read_products(paths);
}

static int compare_with_product(const void *path, const void *element) {
    return strcmp(path, (*(const Product *const *)element)->path);
}

static const Product *search(GPtrArray *products, const char *path) {
    const Product *const *found = path && products->len ? bsearch(path, products->pdata, products->len,
                                                                  sizeof(void *), compare_with_product)
                                                        : NULL;
    return found ? *found : NULL;
}

const Product *products_get(GPtrArray *products, const char *path) {
    const Product *product = search(products, path);
    g_autofree char *real = product ? NULL : realpath(path, NULL);
    return product ? product : search(products, real);
}
