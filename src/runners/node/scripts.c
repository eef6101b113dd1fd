/* Test code gets no counters: its columns must stay, since inline snapshots and the messages of `assert` are
 * found by them. */
#include "runners/node/scripts.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "runners/node/definitions.h"
#include "runners/node/rewrite.h"

#define HOLD(self) g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&(self)->lock)

typedef struct {
    uint32_t first_line, line_count; /* in the module's `lines` */
    uint32_t branch;
} SiteIds;

typedef struct {
    bool is_test;
    SourceMap *map;
    unsigned site_count;
    SiteIds *sites;
    Definition **definitions; /* by site; NULL unless it is a top-level statement */
    GArray *lines;            /* uint32_t: ids */
} Script;

struct Scripts {
    const RunJob *job;
    GMutex lock;
    GHashTable *by_path;
    Definitions *definitions;
    int64_t opened; /* as g_get_real_time */
    bool needs_build;
};

static void free_script(void *data) {
    Script *script = data;
    g_clear_pointer(&script->map, source_map_free);
    g_free(script->sites);
    g_free(script->definitions);
    g_array_unref(script->lines);
    g_free(script);
}

Scripts *scripts_new(const RunJob *job) {
    Scripts *self = g_new(Scripts, 1);
    *self = (Scripts){job, .by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_script),
                      .definitions = definitions_new(), .opened = g_get_real_time()};
    g_mutex_init(&self->lock);
    return self;
}

void scripts_free(Scripts *self) {
    g_mutex_clear(&self->lock);
    g_hash_table_unref(self->by_path);
    definitions_free(self->definitions);
    g_free(self);
}

/* Settings and the helpers of tests are neither tests nor ranked. */
static bool is_settings(const char *path) {
    return g_regex_match_simple(
        "(^|/)(\\.[^/]*|[^/]*\\.(config|conf|workspace)(\\.\\w+)?\\.\\w+|(jest|vitest)[.-]setup\\.\\w+|"
        "setup-?[tT]ests\\.\\w+)$|(^|/)(__mocks__|__fixtures__|specs?/(fixtures?|helpers?|support))/",
        path, G_REGEX_RAW, 0);
}

static bool defines_tests(const SyntaxTree *tree) {
    g_autoptr(GArray) tests = syntax_tests(tree);
    return tests->len > 0 && !strstr(tree->text, "import.meta.vitest");
}

/* A map that leads to no file of the project, as in a published package, is of no use. */
static SourceMap *find_map(const Scripts *self, const SyntaxTree *tree, const char *path) {
    const SyntaxNode *last = tree->root + tree->root->size - 1;
    g_autofree char *comment = node_is(last, "comment") ? node_text(last) : NULL;
    g_autofree char *file = g_build_filename(self->job->options->root, path, NULL);
    g_autoptr(SourceMap) map = comment ? source_map_of_comment(comment, file) : NULL;
    for (uint32_t line = 1; map && line <= last->line; line++) {
        SourcePlace place = source_map_find(map, line, UINT32_MAX);
        if (place.path && catalog_find(self->job->catalog, place.path)) {
            return g_steal_pointer(&map);
        }
    }
    return NULL;
}

static char *function_name(const SyntaxNode *node) {
    char *name = NULL;
    for (; node && !name; node = node_enclosing(node, TAG_FUNCTION)) {
        name = node_has(node, TAG_FUNCTION) ? definition_qualified_name(node) : NULL;
    }
    return name;
}

static uint32_t declare_token(const Scripts *self, const Script *script, const char *path,
                              const SyntaxNode *token, const char *function) {
    SourcePlace place = {path, token->line};
    if (script->map) {
        const char *text = token->text - token->start;
        const char *newline = memrchr(text, '\n', token->start);
        place = source_map_find(script->map, token->line, token->text - (newline ? newline + 1 : text));
    }
    return place.path ? catalog_line(self->job->catalog, place.path, place.line, function) : HIT_IGNORED;
}

/* The ways out of the decisions on one line are numbered in the order of their sites. */
static uint32_t declare_branch(const Scripts *self, uint32_t line_id, GHashTable *ordinals) {
    unsigned ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(ordinals, GUINT_TO_POINTER(line_id)));
    g_hash_table_insert(ordinals, GUINT_TO_POINTER(line_id), GUINT_TO_POINTER(ordinal + 1));
    return catalog_branch(self->job->catalog, line_id, ordinal);
}

static void declare_sites(Scripts *self, Script *script, const char *path, const GArray *sites) {
    script->site_count = sites->len;
    script->sites = g_renew(SiteIds, script->sites, sites->len);
    g_free(script->definitions);
    script->definitions = g_new0(Definition *, sites->len);
    definitions_add_module(self->definitions, path, sites, script->definitions);
    g_autoptr(GHashTable) ordinals = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        g_autofree char *function = function_name(site->node);
        SiteIds ids = {script->lines->len, 0, HIT_IGNORED};
        uint32_t last = HIT_IGNORED;
        for (unsigned k = 0; k < site->tokens->len; k++) {
            uint32_t id = declare_token(self, script, path, site->tokens->pdata[k], function);
            if (id != HIT_IGNORED) {
                definitions_add_token(self->definitions, path, site->tokens->pdata[k], id);
                g_array_append_vals(script->lines, &id, id != last);
                last = id;
            }
        }
        ids.line_count = script->lines->len - ids.first_line;
        if (site->decision) {
            ids.branch =
                declare_branch(self, declare_token(self, script, path, site->decision, function), ordinals);
        }
        script->sites[i] = ids;
    }
}

static bool seems_built(const Scripts *self, const char *path) {
    g_autofree char *file = g_build_filename(self->job->options->root, path, NULL);
    struct stat about;
    return stat(file, &about) != 0 || about.st_mtime >= self->opened / G_USEC_PER_SEC + 1 ||
           about.st_mtim.tv_sec * G_USEC_PER_SEC + about.st_mtim.tv_nsec / 1000 >= self->opened ||
           g_regex_match_simple("(^|/)(dist|build|out)/", path, G_REGEX_RAW, 0);
}

/* JavaScript with Flow's types is nearly always valid TSX. */
static SyntaxTree *parse(const char *folder, const char *path) {
    g_autofree char *file = g_build_filename(folder, path, NULL);
    g_autoptr(SyntaxTree) tree = syntax_parse_file(file);
    if (tree && tree->error_line && tree->language == SYNTAX_JAVASCRIPT) {
        g_autoptr(SyntaxTree) typed = syntax_parse(".tsx", tree->text, tree->length);
        if (!typed->error_line) {
            typed->language = SYNTAX_JAVASCRIPT;
            return g_steal_pointer(&typed);
        }
    }
    return g_steal_pointer(&tree);
}

static Script *add_script(Scripts *self, const char *path, const SyntaxTree *tree, FileRole role) {
    Script *script = g_new(Script, 1);
    *script = (Script){.is_test = !is_settings(path) && (role == ROLE_TEST || (tree && defines_tests(tree))),
                       .map = tree ? find_map(self, tree, path) : NULL,
                       .lines = g_array_new(false, false, sizeof(uint32_t))};
    g_hash_table_insert(self->by_path, g_strdup(path), script);
    self->needs_build = self->needs_build || script->map || seems_built(self, path);
    return script;
}

static bool is_watched(const Variant *variant, const char *path) {
    for (unsigned i = 0; i < variant->watch_count; i++) {
        if (g_str_equal(variant->watches[i].path, path)) {
            return true;
        }
    }
    return false;
}

static GString *count_script(Scripts *self, Script *script, const char *path, const SyntaxTree *tree) {
    if (!tree || sites_unread_line(tree)) {
        feedback_warn(self->job->feedback,
                      tree ? "%s:%u: cannot read this syntax, so the file's lines are not ranked"
                           : "%s is larger than %u bytes, so its lines are not ranked",
                      path, tree ? sites_unread_line(tree) : SYNTAX_MAX_LENGTH);
        return NULL;
    }
    g_autoptr(GArray) sites = sites_find(tree);
    declare_sites(self, script, path, sites);
    return sites->len ? text_with_counters(tree, sites, path) : NULL;
}

GString *scripts_load(Scripts *self, const char *folder, const char *path, const Variant *variant,
                      bool *is_test) {
    const RunOptions *options = self->job->options;
    HOLD(self);
    variant = variant && !variant->has_probes ? variant : NULL;
    Script *script = g_hash_table_lookup(self->by_path, path);
    bool needs_tree = !script || !variant || is_watched(variant, path);
    g_autoptr(SyntaxTree) tree = needs_tree ? parse(folder, path) : NULL;
    FileRole role = scope_role(path, (const char **)options->include, (const char **)options->exclude);
    script = script ? script : add_script(self, path, tree, role);
    *is_test = script->is_test;
    if (variant) {
        g_autoptr(GArray) sites =
            tree && !sites_unread_line(tree) && is_watched(variant, path) ? sites_find(tree) : NULL;
        return sites ? text_with_watches(tree, sites, path, variant->watches, variant->watch_count) : NULL;
    }
    bool is_included = scope_matches(path, (const char **)options->include);
    if (role == ROLE_SOURCE && (is_included || !(script->is_test || is_settings(path)))) {
        catalog_depend_on(self->job->catalog, path);
        return count_script(self, script, path, tree);
    }
    catalog_depend_on(self->job->catalog, path);
    catalog_mark_test_code(self->job->catalog, path);
    return NULL;
}

bool scripts_need_build(Scripts *self) {
    HOLD(self);
    return self->needs_build;
}

/* Reads the next INDEX:COUNT of a list, and returns its site, or NULL at the end. */
static const SiteIds *next_site(const Script *script, const char **list, uint64_t *count) {
    char *end;
    unsigned long index = strtoul(*list, &end, 10);
    if (!script || *end != ':' || index >= script->site_count) {
        return NULL;
    }
    *count = strtoull(end + 1, (char **)list, 10);
    return &script->sites[index];
}

void scripts_add_hits(Scripts *self, const char *path, const char *sites, TestRecord *record) {
    HOLD(self);
    const Script *script = g_hash_table_lookup(self->by_path, path);
    uint64_t count;
    for (const SiteIds *site; (site = next_site(script, &sites, &count));) {
        for (uint32_t i = 0; i < site->line_count; i++) {
            test_record_add_line(record, g_array_index(script->lines, uint32_t, site->first_line + i), count);
        }
        test_record_add_branch(record, site->branch, count);
    }
}

void scripts_note_loading(Scripts *self, const char *path, const char *sites, const char *owner,
                          unsigned statement) {
    HOLD(self);
    const Script *script = g_hash_table_lookup(self->by_path, path);
    const Script *loading = g_hash_table_lookup(self->by_path, owner);
    Definition *definition =
        loading && statement < loading->site_count ? loading->definitions[statement] : NULL;
    uint64_t count;
    for (const SiteIds *site; definition && (site = next_site(script, &sites, &count));) {
        for (uint32_t i = 0; i < site->line_count; i++) {
            definition_add_line(definition, g_array_index(script->lines, uint32_t, site->first_line + i));
        }
    }
}

void scripts_credit(Scripts *self, TestRecord *record, const SyntaxNode *body) {
    HOLD(self);
    definitions_credit(self->definitions, record, body);
}

SourcePlace scripts_find_source(Scripts *self, const char *path, uint32_t line, uint32_t column) {
    HOLD(self);
    const Script *script = g_hash_table_lookup(self->by_path, path);
    SourcePlace place = script && script->map ? source_map_find(script->map, line, column) : (SourcePlace){0};
    return place.path ? place : (SourcePlace){path, line};
}
