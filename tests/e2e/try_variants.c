/* Lets the end-to-end tests ask a runner for variants, as the experiments do.
 *
 *   try_variants [COMMAND...] < VARIANTS
 *
 * VARIANTS is a JSON list of objects with any of: "tests", "files" (from a path to its text, or to null),
 * "ordered", "cold", "timeout", "environment" and "watches". For each a line of JSON is printed: the error,
 * or what became of each test. The project in the current folder must have been run before. */
#include <jansson.h>
#include <stdio.h>

#include "base/process.h"
#include "collect/session.h"

/* `kept` owns whatever a variant points to. */
static void *keep(GPtrArray *kept, size_t count, size_t size) {
    g_ptr_array_add(kept, g_malloc0_n(count + 1, size));
    return kept->pdata[kept->len - 1];
}

static char **strings_of(const json_t *list, GPtrArray *kept) {
    char **strings = keep(kept, json_array_size(list), sizeof *strings);
    for (size_t i = 0; i < json_array_size(list); i++) {
        strings[i] = (char *)json_string_value(json_array_get(list, i));
    }
    return strings;
}

/* [PATH, FUNCTION, FIRST_LINE, LAST_LINE, [PARAMETER...], [[LINE, [NAME...]]...]] */
static Watch watch_of(json_t *request, GPtrArray *kept) {
    Watch watch = {0};
    json_t *parameters = NULL, *lines = NULL;
    json_unpack(request, "[ssiioo]", &watch.path, &watch.function, &watch.first_line, &watch.last_line,
                &parameters, &lines);
    watch.parameters = strings_of(parameters, kept);
    watch.lines = keep(kept, json_array_size(lines), sizeof *watch.lines);
    for (; watch.line_count < json_array_size(lines); watch.line_count++) {
        const json_t *line = json_array_get(lines, watch.line_count);
        watch.lines[watch.line_count] = (WatchedLine){json_integer_value(json_array_get(line, 0)),
                                                      strings_of(json_array_get(line, 1), kept)};
    }
    return watch;
}

static Variant variant_of(const json_t *request, GPtrArray *kept, GPtrArray *contents) {
    json_t *files = json_object_get(request, "files"), *watches = json_object_get(request, "watches");
    const json_t *environment = json_object_get(request, "environment");
    VariantFile *file_list = keep(kept, json_object_size(files), sizeof *file_list);
    Watch *watch_list = keep(kept, json_array_size(watches), sizeof *watch_list);
    Variant variant = {.files = file_list,
                       .watches = watch_list,
                       .is_ordered = json_is_true(json_object_get(request, "ordered")),
                       .is_cold = json_is_true(json_object_get(request, "cold")),
                       .environment = environment ? (const char **)strings_of(environment, kept) : NULL,
                       .timeout = json_number_value(json_object_get(request, "timeout"))};
    const char *path;
    json_t *text;
    json_object_foreach(files, path, text) {
        GBytes *bytes =
            json_is_string(text) ? g_bytes_new(json_string_value(text), json_string_length(text)) : NULL;
        g_ptr_array_add(contents, bytes);
        file_list[variant.file_count++] = (VariantFile){path, bytes};
    }
    for (; variant.watch_count < json_array_size(watches); variant.watch_count++) {
        watch_list[variant.watch_count] = watch_of(json_array_get(watches, variant.watch_count), kept);
    }
    return variant;
}

static json_t *answer(Session *session, const json_t *request) {
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    const json_t *names = json_object_get(request, "tests");
    g_autoptr(TestSelection) tests =
        names ? selection_only(NULL) : selection_all(session->job.options->shard);
    for (char **name = strings_of(names, kept); *name; name++) {
        selection_add(tests, *name);
    }
    Variant variant = variant_of(request, kept, contents);
    g_autoptr(GError) error = NULL;
    int64_t start = g_get_monotonic_time();
    g_autoptr(GHashTable) records = session_try(session, tests, &variant, &error);
    json_t *verdicts = json_object(), *observed = json_object();
    g_autoptr(GList) all = records ? g_hash_table_get_values(records) : NULL;
    for (const GList *item = all; item; item = item->next) {
        const TestRecord *record = item->data;
        json_object_set_new(verdicts, record->name, json_integer(record->verdict));
        json_object_set_new(observed, record->name,
                            json_string(record->observed ? record->observed->str : ""));
    }
    return json_pack("{s:s?, s:o, s:o, s:f}", "error", error ? error->message : NULL, "verdicts", verdicts,
                     "observed", observed, "seconds",
                     (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
}

int main(int count, char **words) {
    process_defer_interruptions(true);
    g_autofree char *root = g_get_current_dir();
    RunOptions options = {root, count > 1 ? words + 1 : NULL, .jobs = 1, .suite = "", .shard = {0, 1}};
    g_autoptr(Session) session = session_open(&options, NULL, NULL);
    json_t *requests = json_loadf(stdin, 0, NULL);
    for (size_t i = 0; session && i < json_array_size(requests); i++) {
        json_t *result = answer(session, json_array_get(requests, i));
        json_dumpf(result, stdout, 0);
        putchar('\n');
        json_decref(result);
    }
    json_decref(requests);
    return session ? 0 : 2;
}
