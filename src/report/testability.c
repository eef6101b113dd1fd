/* Testability as CSV and JSON. Python has no prediction, so its cells for one are empty or null. */
#include "report/testability.h"

#include <math.h>

#include "report/json.h"
#include "report/records.h"
#include "testability/levels.h"

enum { DIGITS = 4 };

static const Rating *rating_at(const Assessment *assessment, size_t index) {
    return &g_array_index(assessment->ratings, Rating, index);
}

static const char *kind_of(const Rating *rating) {
    ClassKind kind = rating->class->kind;
    return kind == CLASS_FUNCTION ? "function" : kind == CLASS_MODULE ? "module" : "class";
}

static double if_predicted(const Rating *rating, double value) {
    return rating->is_predicted ? value : NAN;
}

static const char *level_of_rating(const Rating *rating) {
    return rating->is_predicted ? level_name(rating->forecast.level) : NULL;
}

static double coverage_of(const Summary *summary) {
    return summary->predicted ? summary->coverage : NAN;
}

static const char *level_of_summary(const Summary *summary) {
    return summary->predicted ? level_name(level_of((float)summary->coverage)) : NULL;
}

static void write_classes(const Output *out, const Assessment *assessment) {
    g_auto(GStrv) columns =
        g_strsplit(assessment->shortfalls
                       ? "class coverage level low high branches file line reasons real_coverage "
                         "branches_to_gain kind findings held"
                       : "class coverage level low high branches file line reasons kind findings held",
                   " ", -1);
    g_autoptr(Records) records = records_begin(out, (const char *const *)columns);
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (size_t i = 0; i < output_limit(out, assessment->ratings->len, 0); i++) {
        const Rating *rating = rating_at(assessment, i);
        g_string_truncate(reasons, 0);
        for (unsigned k = 0; k < rating->reason_count; k++) {
            g_string_append_printf(reasons, "%s%s, %s:%u", k ? "; " : "", rating->reasons[k].text,
                                   rating->class->file->path, rating->reasons[k].line);
        }
        records_text(records, rating->class->qualified);
        records_number(records, if_predicted(rating, rating->forecast.value), DIGITS);
        records_text(records, level_of_rating(rating));
        records_number(records, if_predicted(rating, rating->forecast.low), DIGITS);
        records_number(records, if_predicted(rating, rating->forecast.high), DIGITS);
        records_count(records, rating->branches);
        records_text(records, rating->class->file->path);
        records_count(records, rating->class->line);
        records_text(records, reasons->str);
        if (assessment->shortfalls) {
            records_number(records, rating->actual, DIGITS);
            records_number(records, rating_shortfall(rating), DIGITS);
        }
        records_text(records, kind_of(rating));
        records_count(records, rating->reason_count);
        records_count(records, rating->held);
    }
}

static void write_packages(const Output *out, const GArray *packages) {
    g_autoptr(Records) records =
        records_begin(out, (const char *[]){"package", "coverage", "level", "classes", "branches", "findings",
                                            "held", NULL});
    for (size_t i = 0; i < output_limit(out, packages->len, 0); i++) {
        const Summary *package = &g_array_index(packages, Summary, i);
        records_text(records, package->name);
        records_number(records, coverage_of(package), DIGITS);
        records_text(records, level_of_summary(package));
        records_count(records, package->classes);
        records_count(records, package->branches);
        records_count(records, package->findings);
        records_count(records, package->held);
    }
}

static json_t *json_share(double share) {
    return json_number(round(share * 1e4) / 1e4);
}

static json_t *reason_json(const Rating *rating, const Reason *reason) {
    return json_pack("{ss so ss so si so si so}", "topic", reason->topic, "text", json_text(reason->text),
                     "remedy", reason->remedy, "file", json_text(rating->class->file->path), "line",
                     reason->line, "method", json_text(reason->method), "branches", reason->branches, "share",
                     json_share(reason->branches / (double)MAX(rating->branches, 1)));
}

static json_t *rating_json(const Rating *rating) {
    const SourceClass *class = rating->class;
    json_t *reasons = json_array();
    for (unsigned i = 0; i < rating->reason_count; i++) {
        json_array_append_new(reasons, reason_json(rating, &rating->reasons[i]));
    }
    json_t *object = json_pack(
        "{so ss so so ss? so so ss? si si so si si si so}", "class", json_text(class->qualified), "kind",
        kind_of(rating), "package", json_text(class->package), "coverage",
        json_share(if_predicted(rating, rating->forecast.value)), "level", level_of_rating(rating), "low",
        json_share(if_predicted(rating, rating->forecast.low)), "high",
        json_share(if_predicted(rating, rating->forecast.high)), "generator_limit", rating->limit, "branches",
        rating->branches, "held", rating->held, "file", json_text(class->file->path), "line", class->line,
        "first_line", class->first_line, "last_line", class->last_line, "reasons", reasons);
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
    return json_pack("{so* so ss? sI sI sI sI so}", "package",
                     summary->name ? json_text(summary->name) : NULL, "coverage",
                     json_share(coverage_of(summary)), "level", level_of_summary(summary), "classes",
                     (json_int_t)summary->classes, "branches", (json_int_t)summary->branches, "findings",
                     (json_int_t)summary->findings, "held", (json_int_t)summary->held, "levels", levels);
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
    json_print(out->file, json_pack("{so* so so so so*}", "since",
                                    assessment->since ? json_text(assessment->since) : NULL, "project",
                                    summary_json(&assessment->project), "packages", packages, "classes",
                                    classes, "cheapest_to_improve", cheapest));
}

void report_testability(const Output *out, const Assessment *assessment, bool by_package) {
    if (out->format == FORMAT_TEXT) {
        report_testability_text(out, assessment, by_package);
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
