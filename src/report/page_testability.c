#include "report/page_testability.h"

#include "report/capture.h"
#include "report/figures.h"
#include "report/page.h"
#include "report/testability.h"
#include "report/training.h"

static char *assessment_as(Format format, const Assessment *assessment) {
    Capture capture;
    report_testability(capture_begin(&capture, format), assessment, false);
    return capture_end(&capture);
}

static char *training_as(Format format, const Training *training) {
    Capture capture;
    report_training(capture_begin(&capture, format), training);
    return capture_end(&capture);
}

void page_add_testability(FILE *file, const Assessment *assessment, PageFiles *files) {
    g_autofree char *json = assessment_as(FORMAT_JSON, assessment);
    page_add_text(file, "testability", json);
    for (guint i = 0; i < assessment->ratings->len; i++) {
        const Rating *rating = &g_array_index(assessment->ratings, Rating, i);
        page_files_add_path(files, rating->class->file->path);
    }
}

void page_write_testability(FILE *file, const Assessment *assessment) {
    g_autofree char *fallback = assessment_as(FORMAT_TEXT, assessment);
    page_begin(file, "Testability", fallback);
    /* The user named these files, wherever they are. */
    g_autoptr(Sources) sources = sources_new("/");
    PageFiles *files = page_files_new(sources);
    page_add_testability(file, assessment, files);
    page_files_finish(files, file);
    page_end(file);
}

void page_write_training(FILE *file, const Training *training) {
    g_autofree char *fallback = training_as(FORMAT_TEXT, training);
    g_autofree char *json = training_as(FORMAT_JSON, training);
    page_begin(file, "Training", fallback);
    page_add_text(file, "training", json);
    json_t *figures = json_array();
    for (const AnalysisFigure *figure = figures_list(); training->analysis && figure->name; figure++) {
        g_autofree char *svg = figure->draw(training->analysis);
        if (svg) {
            json_array_append_new(figures, json_pack("[s o]", figure->name, json_text(svg)));
        }
    }
    page_add(file, "figures", figures);
    page_end(file);
}
