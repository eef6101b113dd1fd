/* Testability as text: the hardest classes with their findings and remedies, then the predictions, the
 * packages, and where real coverage falls short of the predicted. */
#include <string.h>

#include "base/words.h"
#include "report/records.h"
#include "report/testability.h"
#include "report/text.h"
#include "testability/levels.h"

enum { TEXT_CLASSES = 10, TEXT_FINDINGS = 3, TEXT_PREDICTIONS = 5, TEXT_PACKAGES = 5, TEXT_LABELS = 20 };

static const Rating *rating_at(const Assessment *assessment, size_t index) {
    return &g_array_index(assessment->ratings, Rating, index);
}

static void print_coverage(const Output *out, double coverage) {
    static const Style styles[LEVEL_COUNT] = {STYLE_RED, STYLE_RED, STYLE_YELLOW, STYLE_GREEN, STYLE_GREEN};
    unsigned level = level_of((float)coverage);
    text_print(out, styles[level], "%5.0f%%  %-9s", 100 * coverage, level_name(level));
}

static void print_class(const Output *out, const SourceClass *class) {
    text_print(out, STYLE_BOLD, "  %s", class->name);
    text_print(out, STYLE_PLACE, "  %s:%u\n", class->file->path, class->line);
}

static void print_rest(const Output *out, size_t shown, size_t count) {
    if (shown < count) {
        text_print(out, STYLE_DIM, "  and %zu more; see --top N or --format csv\n", count - shown);
    }
}

static const char *branches_word(size_t count) {
    return count == 1 ? "branch" : "branches";
}

static void print_reason(const Output *out, const Rating *rating, const Reason *reason, bool with_remedy) {
    g_autofree char *file = g_path_get_basename(rating->class->file->path);
    text_print(out, STYLE_PLACE, "    %s:%u", file, reason->line);
    text_print(out, STYLE_PLAIN, "  %s\n", reason->text);
    text_print(out, STYLE_GREEN, "        %s", with_remedy ? reason->remedy : "The same remedy.");
    text_print(out, STYLE_DIM, reason->branches ? " Frees %u %s.\n" : "\n", reason->branches,
               branches_word(reason->branches));
}

static bool repeats_subject(const Rating *rating, const Reason *reason) {
    for (const Reason *earlier = rating->reasons; earlier < reason; earlier++) {
        if (g_str_equal(earlier->subject, reason->subject)) {
            return true;
        }
    }
    return false;
}

/* Unless all are asked for, a long list gives its first few subjects. */
static void print_reasons(const Output *out, const Rating *rating, bool shows_all) {
    const char *remedy = NULL;
    unsigned shown = 0;
    shows_all |= rating->reason_count <= TEXT_FINDINGS + 1;
    for (unsigned i = 0; i < rating->reason_count && (shows_all || shown < TEXT_FINDINGS); i++) {
        const Reason *reason = &rating->reasons[i];
        if (shows_all || !repeats_subject(rating, reason)) {
            print_reason(out, rating, reason, reason->remedy != remedy);
            remedy = reason->remedy;
            shown++;
        }
    }
    if (shown < rating->reason_count) {
        text_print(out, STYLE_DIM, "    and %u more; --top N shows all of a class's findings\n",
                   rating->reason_count - shown);
    }
}

static void print_findings(const Output *out, const Assessment *assessment) {
    size_t count = 0;
    while (count < assessment->ratings->len && rating_at(assessment, count)->reason_count) {
        count++;
    }
    if (assessment->since) {
        text_print(out, STYLE_BOLD,
                   count ? "Harder to test than at %s\n" : "Nothing is harder to test than at %s.\n",
                   assessment->since);
    } else if (count) {
        text_print(out, STYLE_BOLD, "Hardest to test");
        text_print(out, STYLE_DIM,
                   ": what a test can neither pass in nor mock, and the branches that it holds up\n");
    } else {
        text_print(out, STYLE_BOLD, "Nothing was found that a test can neither pass in nor mock.\n");
    }
    size_t shown = output_limit(out, count, assessment->since ? SIZE_MAX : TEXT_CLASSES);
    for (size_t i = 0; i < shown; i++) {
        const Rating *rating = rating_at(assessment, i);
        text_print(out, STYLE_PLAIN, "\n");
        print_class(out, rating->class);
        text_print(out, STYLE_DIM, "  %u of %u %s held up", rating->held, rating->branches,
                   branches_word(rating->branches));
        text_print(out, STYLE_DIM, rating->is_predicted ? "; generated tests would reach %.0f%%\n" : "\n",
                   100 * rating->forecast.value);
        print_reasons(out, rating, out->top || assessment->since);
    }
    print_rest(out, shown, count);
}

static int by_prediction(const void *left, const void *right) {
    float a = (*(const Rating *const *)left)->forecast.value,
          b = (*(const Rating *const *)right)->forecast.value;
    return (a > b) - (a < b);
}

static void print_predictions(const Output *out, const Assessment *assessment) {
    g_autoptr(GPtrArray) ratings = g_ptr_array_new();
    for (size_t i = 0; i < assessment->ratings->len; i++) {
        if (rating_at(assessment, i)->is_predicted) {
            g_ptr_array_add(ratings, (gpointer)rating_at(assessment, i));
        }
    }
    g_ptr_array_sort(ratings, by_prediction);
    text_print(out, STYLE_BOLD, "Hardest for a test generator");
    text_print(out, STYLE_DIM, ": the branch coverage that it would reach, and its 80%% interval\n");
    size_t shown = output_limit(out, ratings->len, TEXT_PREDICTIONS);
    for (size_t i = 0; i < shown; i++) {
        const Rating *rating = ratings->pdata[i];
        g_autofree char *interval =
            g_strdup_printf("%.0f-%.0f%%", 100 * rating->forecast.low, 100 * rating->forecast.high);
        print_coverage(out, rating->forecast.value);
        text_print(out, STYLE_DIM, " %8s", interval);
        print_class(out, rating->class);
        if (rating->limit) {
            text_print(out, STYLE_DIM, "%28sheld back most by %s\n", "", rating->limit);
        }
    }
    print_rest(out, shown, ratings->len);
    text_print(out, STYLE_PLAIN, "\n");
}

static void print_shortfalls(const Output *out, const GPtrArray *shortfalls) {
    text_print(out, STYLE_BOLD, "Cheapest to improve");
    text_print(out, STYLE_DIM, ": real coverage furthest below the predicted\n");
    text_print(out, STYLE_DIM, shortfalls->len ? "  Real  Predicted  Branches to gain\n" : "  none\n");
    size_t shown = output_limit(out, shortfalls->len, TEXT_CLASSES);
    for (size_t i = 0; i < shown; i++) {
        const Rating *rating = shortfalls->pdata[i];
        text_print(out, STYLE_PLAIN, "%5.0f%% %9.0f%% %17.0f", 100 * rating->actual,
                   100 * rating->forecast.value, rating_shortfall(rating));
        print_class(out, rating->class);
    }
    print_rest(out, shown, shortfalls->len);
    text_print(out, STYLE_PLAIN, "\n");
}

static void print_summary(const Output *out, const Summary *summary) {
    text_print(out, STYLE_PLAIN, "  %zu finding%s, %zu of %zu %s held up", summary->findings,
               plural(summary->findings), summary->held, summary->branches, branches_word(summary->branches));
    text_print(out, STYLE_DIM, summary->predicted ? "; generated tests would reach %.0f%%\n" : "\n",
               100 * summary->coverage);
}

static void print_packages(const Output *out, const GArray *packages, size_t usual) {
    text_print(out, STYLE_BOLD, "Hardest packages\n");
    size_t shown = output_limit(out, packages->len, usual);
    for (size_t i = 0; i < shown; i++) {
        const Summary *package = &g_array_index(packages, Summary, i);
        text_print(out, STYLE_BOLD, "  %s", *package->name ? package->name : "(default package)");
        print_summary(out, package);
    }
    if (shown < packages->len) {
        text_print(out, STYLE_DIM, "  and %zu more; see --packages\n", packages->len - shown);
    }
    text_print(out, STYLE_PLAIN, "\n");
}

void report_testability_text(const Output *out, const Assessment *assessment, bool by_package) {
    const Summary *project = &assessment->project;
    if (!by_package) {
        print_findings(out, assessment);
        if (assessment->since) {
            return;
        }
        text_print(out, STYLE_PLAIN, "\n");
    }
    if (!by_package && project->predicted) {
        print_predictions(out, assessment);
    }
    if (!by_package && assessment->shortfalls) {
        print_shortfalls(out, assessment->shortfalls);
    }
    if (by_package || assessment->packages->len > 1) {
        print_packages(out, assessment->packages, by_package ? SIZE_MAX : TEXT_PACKAGES);
    }
    text_print(out, STYLE_BOLD, "Project\n");
    print_summary(out, project);
    for (unsigned level = 0; project->predicted && level < LEVEL_COUNT; level++) {
        text_print(out, STYLE_PLAIN, "%s%zu %s%s",
                   level ? ", " : "  Classes by predicted level: ", project->levels[level], level_name(level),
                   level + 1 < LEVEL_COUNT ? "" : "\n");
    }
}

void report_labels(const Output *out, const Labels *labels) {
    size_t shown = output_limit(out, labels->list->len, TEXT_LABELS);
    if (out->format == FORMAT_TEXT) {
        for (size_t i = 0; i < shown; i++) {
            const Label *label = labels->list->pdata[i];
            print_coverage(out, label->coverage);
            text_print(out, STYLE_PLAIN, "  %s", label->class);
            text_print(out, STYLE_DIM, "  %.0f run%s\n", label->runs, plural((size_t)label->runs));
        }
        print_rest(out, shown, labels->list->len);
        return;
    }
    g_autoptr(Records) records =
        records_begin(out, (const char *[]){"project", "class", "branch_coverage", "level", "runs", NULL});
    for (size_t i = 0; i < shown; i++) {
        const Label *label = labels->list->pdata[i];
        records_text(records, label->project);
        records_text(records, label->class);
        records_number(records, label->coverage, 6);
        records_text(records, level_name(level_of((float)label->coverage)));
        records_number(records, label->runs, 6);
    }
}
