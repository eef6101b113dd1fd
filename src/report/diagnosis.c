/* Hands a diagnosis to the writer of its format, and has the wording that those writers share. */
#include "report/diagnosis.h"

#include "base/files.h"

static const struct {
    Format format;
    void (*write)(const Output *out, const Diagnosis *diagnosis);
} writers[] = {
    {FORMAT_TEXT, report_diagnosis_text},       {FORMAT_CSV, report_diagnosis_csv},
    {FORMAT_JSON, report_diagnosis_json},       {FORMAT_SARIF, report_diagnosis_places},
    {FORMAT_QUICKFIX, report_diagnosis_places}, {FORMAT_MARKDOWN, report_diagnosis_markdown},
};

void report_diagnosis(const Output *out, const Diagnosis *diagnosis) {
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        if (writers[i].format == out->format) {
            writers[i].write(out, diagnosis);
        }
    }
}

char *report_place(const Diagnosis *diagnosis, uint32_t element) {
    const Element *place = &diagnosis->evidence.spectrum->elements[element];
    const SourceText *text = sources_file(diagnosis->evidence.sources, place->file);
    return place->file && place->line ? g_strdup_printf("%s:%u", text ? text->path : place->file, place->line)
                                      : g_strdup(place->name);
}

char *report_stack(const Diagnosis *diagnosis, const Test *test) {
    enum { FRAMES_SHOWN = 3 };
    GString *stack = g_string_new(NULL);
    g_autofree char *last_folder = NULL; /* Java's paths are long, so it is not repeated */
    for (uint32_t i = 0; i < MIN(test->frame_count, FRAMES_SHOWN); i++) {
        g_autofree char *place = report_place(diagnosis, test->frames[i]);
        g_autofree char *folder = g_path_get_dirname(place);
        const char *name = g_strcmp0(folder, last_folder) == 0 ? path_below(place, folder) : NULL;
        g_string_append_printf(stack, "%s%s", i ? ", from " : "", name ? name : place);
        g_free(last_folder);
        last_folder = g_steal_pointer(&folder);
    }
    return g_string_free(stack, false);
}

/* The test's helpers and its callers may be in the same file, but none starts between its head and this line.
 */
char *report_failing_line(const Diagnosis *diagnosis, const Test *test) {
    uint32_t line = UINT32_MAX;
    for (uint32_t i = 0; test->line && i < test->call_count; i++) {
        const StackCall *call = &test->calls[i];
        line =
            call->line >= test->line && g_strcmp0(call->file, test->file) == 0 ? MIN(line, call->line) : line;
    }
    const SourceText *text = line < UINT32_MAX ? sources_file(diagnosis->evidence.sources, test->file) : NULL;
    const char *code = text && line <= text->line_count ? text->lines[line - 1] : NULL;
    return code ? g_strdup_printf("%s:%u  %s", text->path, line, code + strspn(code, " \t")) : NULL;
}

char *report_leads(const Diagnosis *diagnosis, const ProbableBug *bug) {
    GString *text = g_string_new("no line stands out; the ranking begins with ");
    for (guint i = 0; i < bug->suspects->len; i++) {
        g_autofree char *place = report_place(diagnosis, g_array_index(bug->suspects, Suspect, i).element);
        g_string_append_printf(text, "%s%s", i ? ", " : "", place);
    }
    return g_string_free(text, !bug->marks_none);
}

const char *confidence_name(Confidence confidence) {
    static const char *const names[] = {"weak", "fair", "strong"};
    return names[confidence];
}

bool report_shows_bugs(const Output *out, const Diagnosis *diagnosis) {
    return diagnosis->bugs->len && !out->top && diagnosis->ranking->granularity == GRANULARITY_LINE;
}
