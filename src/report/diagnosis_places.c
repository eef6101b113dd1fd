/* The diagnosis for code scanning and editors: the probable bugs, or the head of the ranking. */
#include "base/words.h"
#include "report/annotations.h"
#include "report/cause.h"
#include "report/diagnosis.h"
#include "report/text.h"
#include "report/values.h"

enum { ROWS_SHOWN = 20, NAME_WIDTH = 140 };

static const AnnotationKind probable_bug = {"probable-bug", "Probable cause of failing tests",
                                            "The per-test coverage points to this line as the cause of a "
                                            "group of failing tests. The related locations "
                                            "are the next likeliest lines."};

static const AnnotationKind suspicious_code = {
    "suspicious-code", "Code that the failing tests run",
    "This code ranks high by how many failing tests, and how few passing ones, run it."};

static Spot spot_of(const Diagnosis *diagnosis, uint32_t index) {
    const Element *element = &diagnosis->evidence.spectrum->elements[index];
    const SourceText *text = sources_file(diagnosis->evidence.sources, element->file);
    return (Spot){text ? text->path : element->file, element->line, element->name};
}

static void add_bug(Annotations *annotations, const Diagnosis *diagnosis, guint index) {
    const ProbableBug *bug = &g_array_index(diagnosis->bugs, ProbableBug, index);
    const Suspect *suspects = (const Suspect *)bug->suspects->data;
    const Test *simplest = &diagnosis->evidence.spectrum->tests[g_array_index(bug->tests, uint32_t, 0)];
    g_autofree char *name = text_clip(simplest->name, NAME_WIDTH);
    g_autofree char *cause = report_cause_sentences(bug);
    g_autofree char *when = report_conditions(bug);
    g_autofree char *seen = report_values_seen(diagnosis, bug, suspects->element);
    g_autofree char *values = seen ? text_clip(seen, NAME_WIDTH) : NULL;
    g_autofree char *where = bug->marks_none
                                 ? g_strdup("no line stands out, but the ranking begins here")
                                 : g_strdup_printf("%.0f%% likely here", 100 * suspects->probability);
    annotations_add(annotations, spot_of(diagnosis, suspects->element),
                    bug->confidence == CONFIDENCE_WEAK ? SEVERITY_NOTE : SEVERITY_WARNING,
                    100 * suspects->probability, "Bug %u, %s (%s): %u failing test%s, %s %s%s%s%s%s%s%s",
                    index + 1, where, report_bug_standing(bug), bug->tests->len, plural(bug->tests->len),
                    bug->tests->len > 1 ? "such as" : "namely", name, when ? "; when " : "", when ? when : "",
                    values ? "; here " : "", values ? values : "", *cause ? ". " : "", cause);
    for (guint i = 1; !bug->marks_none && i < bug->suspects->len; i++) {
        annotations_relate(annotations, spot_of(diagnosis, suspects[i].element), "Bug %u, %.0f%% likely here",
                           index + 1, 100 * suspects[i].probability);
    }
}

static void add_ranking(Annotations *annotations, const Diagnosis *diagnosis, size_t limit) {
    for (size_t i = 0; i < MIN(diagnosis->ranking->count, limit); i++) {
        const Ranked *item = &diagnosis->ranking->items[i];
        Tally tally = diagnosis->evidence.tallies[item->element];
        if (tally.failed) {
            annotations_add(annotations, spot_of(diagnosis, item->element),
                            item->rank == 1 ? SEVERITY_WARNING : SEVERITY_NOTE, -1,
                            "Rank %u by %s (%.4g): run by %u of %u failing and %u of %u passing tests",
                            item->rank, diagnosis->method, item->score, tally.failed, tally.total_failed,
                            tally.passed, tally.total_passed);
        }
    }
}

void report_diagnosis_places(const Output *out, const Diagnosis *diagnosis) {
    bool shows_bugs = report_shows_bugs(out, diagnosis);
    g_autoptr(Annotations) annotations =
        annotations_begin(out, shows_bugs ? &probable_bug : &suspicious_code);
    for (guint i = 0; shows_bugs && i < diagnosis->bugs->len; i++) {
        add_bug(annotations, diagnosis, i);
    }
    if (!shows_bugs) {
        add_ranking(annotations, diagnosis, out->top ? out->top : ROWS_SHOWN);
    }
}
