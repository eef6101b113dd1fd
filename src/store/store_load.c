/* Turns a stored run into a spectrum, and notes what the user should know before trusting it. */
#include <stdlib.h>

#include "base/files.h"
#include "base/sieve.h"
#include "base/words.h"
#include "store/store.h"
#include "store/store_folder.h"
#include "store/stored_run.h"

/* Maps stored ids to the spectrum's indices, and gathers one test's hits in the order of those. */
typedef struct {
    uint32_t *indices; /* NO_INDEX for what is left out */
    Sieve present;
    uint32_t *members;
    uint8_t *classes;
} Numbering;

typedef struct {
    Spectrum *spectrum;
    Numbering lines, branches;
    uint8_t *hits;
    bool counted; /* where every count is 1, none was recorded */
} Loader;

char *store_find(const char *path) {
    return stored_run_exists(path) ? g_strdup(path) : NULL;
}

static Numbering numbering_new(uint32_t count) {
    Numbering self = {g_new(uint32_t, count), .members = g_new(uint32_t, count), g_malloc(count)};
    sieve_reserve(&self.present, count);
    for (uint32_t i = 0; i < count; i++) {
        self.indices[i] = NO_INDEX;
    }
    return self;
}

static void numbering_clear(Numbering *self) {
    g_free(self->indices);
    sieve_clear(&self->present);
    g_free(self->members);
    g_free(self->classes);
}

static IndexSet *numbering_gather(Numbering *self, const GArray *hits) {
    for (const Hit *hit = (Hit *)hits->data, *end = hit ? hit + hits->len : NULL; hit != end; hit++) {
        uint32_t index = self->indices[hit->id];
        if (index != NO_INDEX) {
            sieve_add(&self->present, index);
            self->classes[index] = hit->count <= 128 ? (uint8_t)hit->count : hit_class(hit->count);
        }
    }
    size_t words = self->present.blocks * SIEVE_BLOCK_WORDS;
    IndexSet *dense = hits->len > words ? index_set_from_bits(self->present.words, words) : NULL;
    size_t count = sieve_drain(&self->present, self->members);
    return dense ? dense : index_set_from_list(self->members, count);
}

typedef struct {
    const char *path;
    uint32_t first, second;
    uint32_t id;
} SortKey;

static int compare_keys(const void *left, const void *right) {
    const SortKey *a = left;
    const SortKey *b = right;
    int order = a->path == b->path ? 0 : g_strcmp0(a->path, b->path);
    return order                  ? order
           : a->first != b->first ? (a->first < b->first ? -1 : 1)
                                  : (a->second > b->second) - (a->second < b->second);
}

static void add_elements(Loader *self, const StoredRun *run, bool sorted) {
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(SortKey));
    for (uint32_t id = 0; id < run->lines->len; id++) {
        const StoredLine *line = &g_array_index(run->lines, StoredLine, id);
        const StoredFile *file =
            line->file == NO_FILE ? NULL : &g_array_index(run->files, StoredFile, line->file);
        if (!file || file->role == ROLE_SOURCE) {
            SortKey key = {file ? file->path : NULL, line->line, 0, id};
            g_array_append_val(keys, key);
        }
    }
    if (sorted) {
        g_array_sort(keys, compare_keys);
    }
    for (unsigned i = 0; i < keys->len; i++) {
        SortKey key = g_array_index(keys, SortKey, i);
        const StoredLine *line = &g_array_index(run->lines, StoredLine, key.id);
        Element element = {line->name, key.path, line->function, line->line, line->changed};
        self->lines.indices[key.id] = spectrum_add_element(self->spectrum, element);
    }
}

static void add_branches(Loader *self, const StoredRun *run) {
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(SortKey));
    for (uint32_t id = 0; id < run->branches->len; id++) {
        StoredBranch branch = g_array_index(run->branches, StoredBranch, id);
        SortKey key = {NULL, self->lines.indices[branch.line], branch.ordinal, id};
        if (key.first != NO_INDEX) {
            g_array_append_val(keys, key);
        }
    }
    g_array_sort(keys, compare_keys);
    for (unsigned i = 0; i < keys->len; i++) {
        SortKey key = g_array_index(keys, SortKey, i);
        self->branches.indices[key.id] = spectrum_add_branch(self->spectrum, (Branch){key.first, key.second});
    }
}

/* A frame without a line holds the name of an imported element. */
static GArray *find_frames(const Spectrum *spectrum, const TestRecord *record) {
    GArray *elements = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; i < record->frames->len; i++) {
        const TestFrame *frame = record->frames->pdata[i];
        g_autofree char *name = frame->line ? g_strdup_printf("%s:%u", frame->path, frame->line) : NULL;
        uint32_t element = spectrum_find_element(spectrum, name ? name : frame->path);
        if (element != NO_INDEX) {
            g_array_append_val(elements, element);
        }
    }
    return elements;
}

static bool add_test(TestRecord *record, void *data, GError **error G_GNUC_UNUSED) {
    static const Outcome outcomes[] = {
        [VERDICT_PASSED] = OUTCOME_PASS,  [VERDICT_FAILED] = OUTCOME_FAIL,
        [VERDICT_CRASHED] = OUTCOME_FAIL, [VERDICT_TIMED_OUT] = OUTCOME_FAIL,
        [VERDICT_SKIPPED] = OUTCOME_SKIP, [VERDICT_FLAKY] = OUTCOME_FLAKY,
    };
    Loader *self = data;
    g_autoptr(GArray) frames = find_frames(self->spectrum, record);
    g_autofree StackCall *calls = g_new(StackCall, record->frames->len);
    uint32_t call_count = 0;
    for (unsigned i = 0; i < record->frames->len; i++) {
        const TestFrame *frame = record->frames->pdata[i];
        calls[call_count] = (StackCall){frame->path, frame->line, frame->function};
        call_count += frame->line != 0;
    }
    Test test = {
        .name = record->name,
        .outcome = outcomes[record->verdict],
        .elements = numbering_gather(&self->lines, record->lines),
        .hits = self->hits,
        .branches = record->branches->len ? numbering_gather(&self->branches, record->branches) : NULL,
        .frames = (uint32_t *)frames->data,
        .frame_count = frames->len,
        .calls = calls,
        .call_count = call_count,
        .parameters = (Parameter *)record->parameters->pdata, /* pairs of strings, both */
        .parameter_count = record->parameters->len / 2,
        .message = record->message,
        .input = record->input,
        .rerun = record->command,
        .seconds = record->seconds,
        .output = record->output,
        .file = record->file,
        .line = record->line,
        .position = self->spectrum->test_count + self->spectrum->set_aside_count,
        .passes_alone = record->passes_alone,
    };
    size_t count = index_set_count(test.elements);
    uint8_t above_one = 0;
    for (size_t i = 0; i < count; i++) {
        self->hits[i] = self->lines.classes[self->lines.members[i]];
        above_one |= self->hits[i] >> 1;
    }
    self->counted |= above_one != 0;
    spectrum_add_test(self->spectrum, &test);
    return true;
}

static int compare_tests(const void *left, const void *right) {
    return strcmp(((const Test *)left)->name, ((const Test *)right)->name);
}

static void sort_tests(Test *tests, uint32_t count) {
    if (count > 1) {
        qsort(tests, count, sizeof *tests, compare_tests);
    }
}

/* A project may have moved, and a run may come from anywhere: the stored root is believed only where it lies
 * in the project or the folder that holds the run, or in the working directory. */
static char *find_root(const StoredRun *run) {
    g_autofree char *owner = realpath(run->folder, NULL);
    char *store = owner ? g_strrstr(owner, "/" STORE_NAME "/") : NULL;
    if (store) {
        store[store == owner] = '\0';
    }
    g_autofree char *project = store ? g_strdup(owner) : realpath(".", NULL);
    const char *root = stored_run_property(run, "root");
    g_autofree char *named =
        g_path_is_absolute(root) ? g_strdup(root) : g_build_filename(run->folder, root, NULL);
    g_autofree char *stored = *root ? realpath(named, NULL) : NULL;
    if (project && stored &&
        (g_str_equal(stored, project) || path_below(stored, project) ||
         (owner && path_below(stored, owner)))) {
        return g_steal_pointer(&stored);
    }
    return store ? g_steal_pointer(&project) : NULL;
}

static char *find_caveat(const StoredRun *run, const char *root) {
    if (!*stored_run_property(run, "finished")) {
        return g_strdup("this run was cut short; 'faultline run --resume' goes on with it");
    }
    if (*stored_run_property(run, "shard")) {
        return g_strdup_printf("this is only shard %s; 'faultline merge' joins the shards",
                               stored_run_property(run, "shard"));
    }
    const char *first = NULL;
    unsigned count = 0;
    for (unsigned i = 0; root && i < run->files->len; i++) {
        const StoredFile *file = &g_array_index(run->files, StoredFile, i);
        if (file->role == ROLE_SOURCE && stored_file_has_changed(file, root)) {
            first = count++ ? first : file->path;
        }
    }
    g_autofree char *others = g_strdup_printf(" and %u other file%s", count - 1, plural(count - 1));
    return count ? g_strdup_printf("%s%s changed since the run, so lines may have moved; "
                                   "'faultline run --affected' brings it up to date",
                                   first, count > 1 ? others : "")
                 : NULL;
}

static void add_note(void *key, void *text, void *spectrum) {
    if (g_str_has_prefix(key, NOTE_PREFIX)) {
        spectrum_set_note(spectrum, (const char *)key + strlen(NOTE_PREFIX), text);
    }
}

Spectrum *store_load(const char *path, GError **error) {
    g_autoptr(StoredRun) run = stored_run_open(path, error);
    if (!run) {
        return NULL;
    }
    g_autoptr(Spectrum) spectrum = spectrum_new(run->folder);
    g_autofree char *root = find_root(run);
    g_autofree char *caveat = find_caveat(run, root);
    spectrum->folder = spectrum_keep(spectrum, run->folder);
    spectrum->root = spectrum_keep(spectrum, root);
    spectrum->caveat = spectrum_keep(spectrum, caveat);
    spectrum->command_passed = *stored_run_property(run, "passed");
    g_hash_table_foreach(run->properties, add_note, spectrum);

    g_autofree uint8_t *hits = g_malloc(run->lines->len + 1);
    Loader loader = {spectrum, numbering_new(run->lines->len), numbering_new(run->branches->len), hits};
    bool collected = *stored_run_property(run, "runner");
    add_elements(&loader, run, collected);
    add_branches(&loader, run);
    bool ok = stored_run_visit(run, add_test, &loader, error);
    numbering_clear(&loader.lines);
    numbering_clear(&loader.branches);
    for (uint32_t i = 0; !loader.counted && i < spectrum->test_count; i++) {
        g_clear_pointer(&spectrum->tests[i].hits, g_free);
    }
    if (collected) {
        sort_tests(spectrum->tests, spectrum->test_count);
        sort_tests(spectrum->set_aside, spectrum->set_aside_count);
    }
    return ok ? g_steal_pointer(&spectrum) : NULL;
}
