/* The hardest classes with their reasons, the packages, and where real coverage falls short of the predicted.
 */
#include "report/testability.h"

#include <math.h>

#include "base/words.h"
#include "report/json.h"
#include "report/records.h"
#include "report/text.h"
#include "testability/levels.h"

enum { TEXT_CLASSES = 10, TEXT_PACKAGES = 5, TEXT_LABELS = 20, DIGITS = 4 };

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

static void print_classes(const Output *out, const Assessment *assessment) {
    text_print(out, STYLE_BOLD, "Hardest to test");
    text_print(out, STYLE_DIM,
               ": the branch coverage that generated tests would reach, and its 80%% interval\n");
    size_t shown = output_limit(out, assessment->ratings->len, TEXT_CLASSES);
    for (size_t i = 0; i < shown; i++) {
        const Rating *rating = rating_at(assessment, i);
        g_autofree char *interval =
            g_strdup_printf("%.0f-%.0f%%", 100 * rating->forecast.low, 100 * rating->forecast.high);
        print_coverage(out, rating->forecast.value);
        text_print(out, STYLE_DIM, " %8s", interval);
        print_class(out, rating->class);
        for (const FeatureReason *reason = rating->reasons; reason < rating->reasons + rating->reason_count;
             reason++) {
            text_print(out, STYLE_PLAIN, "          %s, ", reason->sentence);
            text_print(out, STYLE_PLACE, "%s:%u\n", reason->path, reason->line);
        }
    }
    print_rest(out, shown, assessment->ratings->len);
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

static void print_size(const Output *out, const Summary *summary) {
    text_print(out, STYLE_DIM, "  %zu class%s, %zu branch%s\n", summary->classes,
               summary->classes == 1 ? "" : "es", summary->branches, summary->branches == 1 ? "" : "es");
}

static void print_packages(const Output *out, const GArray *packages, size_t usual) {
    text_print(out, STYLE_BOLD, "Hardest packages\n");
    size_t shown = output_limit(out, packages->len, usual);
    for (size_t i = 0; i < shown; i++) {
        const Summary *package = &g_array_index(packages, Summary, i);
        print_coverage(out, package->coverage);
        text_print(out, STYLE_PLAIN, "  %s", *package->name ? package->name : "(default package)");
        print_size(out, package);
    }
    if (shown < packages->len) {
        text_print(out, STYLE_DIM, "  and %zu more; see --packages\n", packages->len - shown);
    }
    text_print(out, STYLE_PLAIN, "\n");
}

static void print_text(const Output *out, const Assessment *assessment, bool by_package) {
    if (!by_package) {
        print_classes(out, assessment);
    }
    if (!by_package && assessment->shortfalls) {
        print_shortfalls(out, assessment->shortfalls);
    }
    if (by_package || assessment->packages->len > 1) {
        print_packages(out, assessment->packages, by_package ? SIZE_MAX : TEXT_PACKAGES);
    }
    text_print(out, STYLE_BOLD, "Project\n");
    print_coverage(out, assessment->project.coverage);
    print_size(out, &assessment->project);
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        text_print(out, STYLE_PLAIN, "%s%zu %s", level ? ", " : "        ", assessment->project.levels[level],
                   level_name(level));
    }
    text_print(out, STYLE_PLAIN, "\n");
}

static void write_classes(const Output *out, const Assessment *assessment) {
    const char *columns[] = {"class",
                             "coverage",
                             "level",
                             "low",
                             "high",
                             "branches",
                             "file",
                             "line",
                             "reasons",
                             assessment->shortfalls ? "real_coverage" : NULL,
                             "branches_to_gain",
                             NULL};
    g_autoptr(Records) records = records_begin(out, columns);
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (size_t i = 0; i < output_limit(out, assessment->ratings->len, 0); i++) {
        const Rating *rating = rating_at(assessment, i);
        g_string_truncate(reasons, 0);
        for (const FeatureReason *reason = rating->reasons; reason < rating->reasons + rating->reason_count;
             reason++) {
            g_string_append_printf(reasons, "%s%s, %s:%u", reasons->len ? "; " : "", reason->sentence,
                                   reason->path, reason->line);
        }
        records_text(records, rating->class->qualified);
        records_number(records, rating->forecast.value, DIGITS);
        records_text(records, level_name(rating->forecast.level));
        records_number(records, rating->forecast.low, DIGITS);
        records_number(records, rating->forecast.high, DIGITS);
        records_count(records, rating->branches);
        records_text(records, rating->class->file->path);
        records_count(records, rating->class->line);
        records_text(records, reasons->str);
        if (assessment->shortfalls) {
            records_number(records, rating->actual, DIGITS);
            records_number(records, rating_shortfall(rating), DIGITS);
        }
    }
}

static void write_packages(const Output *out, const GArray *packages) {
    g_autoptr(Records) records =
        records_begin(out, (const char *[]){"package", "coverage", "level", "classes", "branches", NULL});
    for (size_t i = 0; i < output_limit(out, packages->len, 0); i++) {
        const Summary *package = &g_array_index(packages, Summary, i);
        records_text(records, package->name);
        records_number(records, package->coverage, DIGITS);
        records_text(records, level_name(level_of((float)package->coverage)));
        records_count(records, package->classes);
        records_count(records, package->branches);
    }
}

static json_t *json_share(double share) {
    return json_number(round(share * 1e4) / 1e4);
}

static json_t *rating_json(const Rating *rating) {
    json_t *reasons = json_array();
    for (const FeatureReason *reason = rating->reasons; reason < rating->reasons + rating->reason_count;
         reason++) {
        json_array_append_new(reasons, json_pack("{ss so so si so}", "topic", reason->topic, "text",
                                                 json_text(reason->sentence), "file", json_text(reason->path),
                                                 "line", reason->line, "share", json_share(reason->loss)));
    }
    json_t *object =
        json_pack("{so so ss so so si so si so}", "class", json_text(rating->class->qualified), "coverage",
                  json_share(rating->forecast.value), "level", level_name(rating->forecast.level), "low",
                  json_share(rating->forecast.low), "high", json_share(rating->forecast.high), "branches",
                  rating->branches, "file", json_text(rating->class->file->path), "line", rating->class->line,
                  "reasons", reasons);
    if (!isnan(rating->actual)) {
        json_object_set_new(object, "real_coverage", json_share(rating->actual));
        json_object_set_new(object, "branches_to_gain", json_share(rating_shortfall(rating)));
    }
    return object;
}

static json_t *summary_json(const Summary *summary) {
    json_t *levels = json_object();
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        json_object_set_new(levels, level_name(level), json_integer((json_int_t)summary->levels[level]));
    }
    return json_pack("{so* so ss sI sI so}", "package", summary->name ? json_text(summary->name) : NULL,
                     "coverage", json_share(summary->coverage), "level",
                     level_name(level_of((float)summary->coverage)), "classes", (json_int_t)summary->classes,
                     "branches", (json_int_t)summary->branches, "levels", levels);
}

static void write_json(const Output *out, const Assessment *assessment) {
    json_t *classes = json_array();
    for (size_t i = 0; i < output_limit(out, assessment->ratings->len, 0); i++) {
        json_array_append_new(classes, rating_json(rating_at(assessment, i)));
    }
    json_t *packages = json_array();
    for (size_t i = 0; i < output_limit(out, assessment->packages->len, 0); i++) {
        json_array_append_new(packages, summary_json(&g_array_index(assessment->packages, Summary, i)));
    }
    json_t *cheapest = assessment->shortfalls ? json_array() : NULL;
    for (size_t i = 0; cheapest && i < output_limit(out, assessment->shortfalls->len, 0); i++) {
        json_array_append_new(cheapest, rating_json(assessment->shortfalls->pdata[i]));
    }
    json_print(out->file,
               json_pack("{so so so so*}", "project", summary_json(&assessment->project), "packages",
                         packages, "classes", classes, "cheapest_to_improve", cheapest));
}

void report_testability(const Output *out, const Assessment *assessment, bool by_package) {
    if (out->format == FORMAT_TEXT) {
        print_text(out, assessment, by_package);
    } else if (out->format == FORMAT_JSON) {
        write_json(out, assessment);
    } else if (out->format & (FORMAT_SARIF | FORMAT_QUICKFIX)) {
        report_testability_places(out, assessment);
    } else if (by_package) {
        write_packages(out, assessment->packages);
    } else {
        write_classes(out, assessment);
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
