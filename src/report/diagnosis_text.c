/* The diagnosis for people: the probable bugs, or the head of the ranking. */
#include <string.h>

#include "base/words.h"
#include "report/cause.h"
#include "report/diagnosis.h"
#include "report/patches.h"
#include "report/text.h"
#include "report/values.h"

enum {
    ROWS_SHOWN = 20,
    TIED_SHOWN = 8,
    BUGS_SHOWN = 5,
    TESTS_SHOWN = 3,
    CODE_WIDTH = 90,
    PROSE_WIDTH = 140,
    VALUES_WIDTH = 70
};

static void print_clipped(const Output *out, Style style, const char *text, size_t width) {
    g_autofree char *clipped = text_clip(text, width);
    text_print(out, style, "%s", clipped);
}

static void print_test_names(const Output *out, const Spectrum *spectrum, const GArray *tests) {
    for (guint i = 0; i < MIN(tests->len, TESTS_SHOWN); i++) {
        text_print(out, STYLE_PLAIN, "%s", i ? "\n            " : "");
        print_clipped(out, STYLE_PLAIN, spectrum->tests[g_array_index(tests, uint32_t, i)].name, PROSE_WIDTH);
    }
    if (tests->len > TESTS_SHOWN) {
        text_print(out, STYLE_DIM, " and %u more", tests->len - TESTS_SHOWN);
    }
    text_print(out, STYLE_PLAIN, "\n");
}

static char *row_place(const Diagnosis *diagnosis, const Ranked *item) {
    return diagnosis->ranking->granularity == GRANULARITY_LINE ? report_place(diagnosis, item->element)
                                                               : g_strdup(item->name);
}

static void print_row(const Output *out, const Diagnosis *diagnosis, const Ranked *item, bool opens_group,
                      int place_width) {
    const Tally *tally = &diagnosis->evidence.tallies[item->element];
    if (opens_group) {
        text_print(out, STYLE_BOLD, "%5u %9.4g", item->rank, item->score);
    }
    text_print(out, STYLE_DIM, "%*s %6u %6u  ", opens_group ? 0 : 15, "", tally->failed, tally->passed);
    g_autofree char *place = row_place(diagnosis, item);
    text_print(out, STYLE_PLACE, "%s", place);
    const Element *element = &diagnosis->evidence.spectrum->elements[item->element];
    const char *code = sources_line(diagnosis->evidence.sources, element);
    if (diagnosis->ranking->granularity != GRANULARITY_LINE && element->line) {
        text_print(out, STYLE_DIM, "%*s  line %u", place_width - (int)strlen(place), "", element->line);
    } else if (code || element->function) {
        text_print(out, STYLE_PLAIN, "%*s  ", place_width - (int)strlen(place), "");
        print_clipped(out, code ? STYLE_PLAIN : STYLE_DIM, code ? code : element->function, CODE_WIDTH);
    }
    text_print(out, STYLE_PLAIN, "\n");
}

/* The rows to show: without --top, only what a failing test runs, and the first few of a large tie. */
static GPtrArray *choose_rows(const Output *out, const Diagnosis *diagnosis) {
    const Ranking *ranking = diagnosis->ranking;
    GPtrArray *rows = g_ptr_array_new();
    for (uint32_t i = 0; i < ranking->count && rows->len < output_limit(out, ranking->count, ROWS_SHOWN);
         i++) {
        const Ranked *item = &ranking->items[i];
        bool telling = item->rank == 1 || diagnosis->evidence.tallies[item->element].failed;
        if (out->top || (telling && i + 1 - item->rank < TIED_SHOWN)) {
            g_ptr_array_add(rows, (Ranked *)item);
        }
    }
    return rows;
}

static void print_ranking(const Output *out, const Diagnosis *diagnosis) {
    g_autoptr(GPtrArray) rows = choose_rows(out, diagnosis);
    int place_width = 0;
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *place = row_place(diagnosis, rows->pdata[i]);
        place_width = MAX(place_width, (int)strlen(place));
    }
    text_print(out, STYLE_DIM, "\n%5s %9s %6s %6s  %s\n", "rank", "score", "failed", "passed", "place");
    for (guint i = 0, in_group = 0; i < rows->len; i++) {
        const Ranked *item = rows->pdata[i];
        print_row(out, diagnosis, item, in_group++ == 0, place_width);
        if (i + 1 == rows->len || ((const Ranked *)rows->pdata[i + 1])->rank != item->rank) {
            if (item->tied > in_group) {
                text_print(out, STYLE_DIM, "%31sand %u more with this score\n", "", item->tied - in_group);
            }
            in_group = 0;
        }
    }
    if (diagnosis->ranking->count && diagnosis->ranking->items[0].tied > TIED_SHOWN) {
        text_print(out, STYLE_YELLOW, "\nThe evidence is weak: these tests cannot tell the first %u apart.\n",
                   diagnosis->ranking->items[0].tied);
    }
}

/* No line is ever certain. */
static double percent(const Suspect *suspect) {
    return CLAMP(100 * suspect->probability, 1, 99);
}

static const Suspect *find_suspect(const Diagnosis *diagnosis, const ProbableBug *bug, const char *file,
                                   uint32_t line) {
    for (guint i = 0; i < bug->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(bug->suspects, Suspect, i);
        const Element *element = &diagnosis->evidence.spectrum->elements[suspect->element];
        if (element->file == file && element->line == line) {
            return suspect;
        }
    }
    return NULL;
}

/* In columns. Files that mix tabs with spaces take a tab for eight; in others four saves room. */
static size_t indentation(const char *line, size_t tab) {
    size_t column = 0;
    for (; *line == ' ' || *line == '\t'; line++) {
        column += *line == ' ' ? 1 : tab - column % tab;
    }
    return column;
}

/* Prints the stretch of source around a suspect, with the suspects close to it, and notes those in `shown`.
 */
static void print_excerpt(const Output *out, const Diagnosis *diagnosis, const ProbableBug *bug,
                          const Element *centre, const SourceText *text, GHashTable *shown) {
    enum { REACH = 4 };
    uint32_t first = centre->line;
    uint32_t last = centre->line;
    for (uint32_t line = first; line >= 1 && first - line <= REACH; line--) {
        first = find_suspect(diagnosis, bug, centre->file, line) ? line : first;
    }
    for (uint32_t line = last; line <= text->line_count && line - last <= REACH; line++) {
        last = find_suspect(diagnosis, bug, centre->file, line) ? line : last;
    }
    first = MAX(first - 1, 1);
    last = MIN(last + 1, text->line_count);
    size_t tab = 4, indent = SIZE_MAX;
    for (uint32_t line = first; line <= last; line++) {
        const char *code = text->lines[line - 1];
        tab = memchr(code, ' ', strspn(code, " \t")) ? 8 : tab;
    }
    for (uint32_t line = first; line <= last; line++) {
        const char *code = text->lines[line - 1];
        indent = code[strspn(code, " \t")] ? MIN(indent, indentation(code, tab)) : indent;
    }
    for (uint32_t line = first; line <= last; line++) {
        const char *code = text->lines[line - 1];
        const Suspect *suspect = find_suspect(diagnosis, bug, centre->file, line);
        if (suspect) {
            g_hash_table_add(shown, (Suspect *)suspect);
            text_print(out, STYLE_RED, "  %3.0f%%", percent(suspect));
        }
        int margin = code[strspn(code, " \t")] ? (int)MIN(indentation(code, tab) - indent, 24) + 1 : 0;
        text_print(out, STYLE_DIM, "%*u \u2502%*s", suspect ? 6 : 12, line, margin, "");
        print_clipped(out, suspect ? STYLE_BOLD : STYLE_DIM, code, CODE_WIDTH);
        g_autofree char *values = suspect ? report_values_seen(diagnosis, bug, suspect->element) : NULL;
        if (values) {
            text_print(out, STYLE_DIM, "   \u2190 ");
            print_clipped(out, STYLE_GREEN, values, VALUES_WIDTH);
        }
        text_print(out, STYLE_PLAIN, "\n");
    }
}

static void print_suspects(const Output *out, const Diagnosis *diagnosis, const ProbableBug *bug) {
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < bug->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(bug->suspects, Suspect, i);
        if (g_hash_table_contains(shown, suspect)) {
            continue;
        }
        const Element *element = &diagnosis->evidence.spectrum->elements[suspect->element];
        bool has_code = sources_line(diagnosis->evidence.sources, element) != NULL;
        g_autofree char *place = report_place(diagnosis, suspect->element);
        if (!has_code) {
            text_print(out, STYLE_RED, "  %3.0f%%", percent(suspect));
        }
        text_print(out, STYLE_PLACE, "  %s", place);
        if (element->function) {
            text_print(out, STYLE_DIM, " in ");
            print_clipped(out, STYLE_DIM, element->function, CODE_WIDTH);
        }
        text_print(out, STYLE_PLAIN, "\n");
        if (has_code) {
            print_excerpt(out, diagnosis, bug, element,
                          sources_file(diagnosis->evidence.sources, element->file), shown);
        }
    }
}

static void print_field(const Output *out, const char *label, Style style, const char *value, size_t width) {
    if (value && *value) {
        text_print(out, STYLE_DIM, "  %-10s", label);
        print_clipped(out, style, value, width);
        text_print(out, STYLE_PLAIN, "\n");
    }
}

static void print_failure(const Output *out, const Diagnosis *diagnosis, const Test *test) {
    g_autofree char *message = text_clip_message(test->message, PROSE_WIDTH);
    g_autofree char *stack = report_stack(diagnosis, test);
    print_field(out, "Message", STYLE_PLAIN, message, SIZE_MAX);
    print_field(out, "Stack", STYLE_PLACE, stack, SIZE_MAX);
    g_autofree char *line = report_failing_line(diagnosis, test);
    print_field(out, "At", STYLE_PLAIN, line, PROSE_WIDTH);
    if (test->rerun && *test->rerun) { /* to be pasted, so never clipped */
        text_print(out, STYLE_DIM, "  %-10s", "Rerun");
        text_print(out, STYLE_GREEN, "%s", test->rerun);
        text_print(out, STYLE_PLAIN, "\n");
    }
}

static void print_bug(const Output *out, const Diagnosis *diagnosis, guint index) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    const ProbableBug *bug = &g_array_index(diagnosis->bugs, ProbableBug, index);
    const Test *simplest = &spectrum->tests[g_array_index(bug->tests, uint32_t, 0)];
    text_print(out, STYLE_BOLD, "\nBug %u", index + 1);
    text_print(out, STYLE_PLAIN, ": %u failing test%s, ", bug->tests->len, plural(bug->tests->len));
    text_print(out, bug->confidence == CONFIDENCE_WEAK ? STYLE_YELLOW : STYLE_PLAIN, "%s\n",
               report_bug_standing(bug));
    report_cause_text(out, bug);
    g_autofree char *leads = report_leads(diagnosis, bug);
    if (!report_cause_is_enough(bug) && !leads) {
        print_suspects(out, diagnosis, bug);
    }
    print_field(out, "Where", STYLE_PLAIN, leads, SIZE_MAX);
    print_field(out, "Caution", STYLE_YELLOW, bug->caveat, SIZE_MAX);
    print_field(out, "When", STYLE_PLAIN, bug->value_condition, SIZE_MAX);
    print_field(out, bug->value_condition ? "" : "When", STYLE_PLAIN, bug->condition, SIZE_MAX);
    g_autofree char *call = report_call(diagnosis, bug);
    print_field(out, "Call", STYLE_PLAIN, call, PROSE_WIDTH);
    text_print(out, STYLE_DIM, "  %-10s", "Tests");
    print_test_names(out, spectrum, bug->tests);
    print_failure(out, diagnosis, simplest);
}

void report_diagnosis_text(const Output *out, const Diagnosis *diagnosis) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    guint bugs = diagnosis->bugs->len;
    text_print(out, STYLE_BOLD, "%u of %u test%s fail%s", spectrum->failed_count, spectrum->test_count,
               plural(spectrum->test_count), spectrum->failed_count == 1 ? "s" : "");
    if (report_shows_bugs(out, diagnosis)) {
        text_print(out, STYLE_BOLD, ": %u probable bug%s\n", bugs, plural(bugs));
        for (guint i = 0; i < MIN(bugs, BUGS_SHOWN); i++) {
            print_bug(out, diagnosis, i);
        }
        text_print(out, STYLE_PLAIN, "%s", bugs > BUGS_SHOWN ? "\n" : "");
        for (guint i = BUGS_SHOWN; i < bugs; i++) {
            const ProbableBug *bug = &g_array_index(diagnosis->bugs, ProbableBug, i);
            g_autofree char *place =
                report_place(diagnosis, g_array_index(bug->suspects, Suspect, 0).element);
            text_print(out, STYLE_BOLD, "Bug %u", i + 1);
            text_print(out, STYLE_PLAIN, ": %u failing test%s, near ", bug->tests->len,
                       plural(bug->tests->len));
            text_print(out, STYLE_PLACE, "%s\n", place);
        }
    } else if (diagnosis->unexplained->len == spectrum->failed_count && !out->top) {
        text_print(out, STYLE_PLAIN, "; there is nothing to rank\n");
    } else {
        text_print(out, STYLE_PLAIN, "; ranked by %s\n", diagnosis->method);
        print_ranking(out, diagnosis);
    }
    if (diagnosis->unexplained->len) {
        text_print(out, STYLE_YELLOW, "\nUnexplained, since they ran none of the ranked code:\n%12s", "");
        print_test_names(out, spectrum, diagnosis->unexplained);
        print_failure(out, diagnosis, &spectrum->tests[g_array_index(diagnosis->unexplained, uint32_t, 0)]);
    }
    report_patch_hint(out, diagnosis);
}
