#include "rank/features/features.h"

#include <math.h>

#include "learn/order.h"
#include "rank/learnt/reporters.h"

Analysis *analysis_new(const Evidence *evidence) {
    Analysis *self = g_new(Analysis, 1);
    self->evidence = evidence;
    self->columns = columns_new(evidence->spectrum);
    self->layout = layout_new(evidence->spectrum, self->columns);
    self->reporters = reporters_find(evidence, self->layout);
    self->causes =
        causes_new(evidence->spectrum, evidence->tallies, self->columns, self->layout, self->reporters);
    self->inference = inference_new(self->causes);
    return self;
}

void analysis_free(Analysis *self) {
    inference_free(self->inference);
    causes_free(self->causes);
    g_free(self->reporters);
    layout_free(self->layout);
    columns_free(self->columns);
    g_free(self);
}

RankerFeatures *ranker_features_new(const Analysis *analysis) {
    uint32_t element_count = analysis->evidence->spectrum->element_count;
    RankerFeatures *self = g_new(RankerFeatures, 1);
    *self = (RankerFeatures){analysis,
                             g_new(uint32_t, element_count),
                             g_new(uint32_t, element_count),
                             0,
                             g_ptr_array_new_null_terminated(0, g_free, true),
                             g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t i = 0; i < element_count; i++) {
        uint32_t element = analysis->layout->order[i];
        self->rows[element] = NO_INDEX;
        if (analysis->evidence->tallies[element].failed) {
            self->rows[element] = self->count;
            self->elements[self->count++] = element;
            self->with_source += sources_line(analysis->evidence->sources,
                                              &analysis->evidence->spectrum->elements[element]) != NULL;
        }
    }
    add_tally_features(self);
    add_inference_features(self);
    add_layout_features(self);
    add_name_features(self);
    add_text_features(self);
    add_execution_features(self);
    add_statement_features(self);
    add_observed_features(self);
    add_first_pass_features(self);
    return self;
}

void ranker_features_free(RankerFeatures *self) {
    g_ptr_array_unref(self->names);
    g_ptr_array_unref(self->columns);
    g_free(self->elements);
    g_free(self->rows);
    g_free(self);
}

Matrix *ranker_features_matrix(const RankerFeatures *self, size_t first_row, size_t row_count) {
    Matrix *matrix = matrix_new(MIN(row_count, self->count - first_row), self->columns->len);
    for (size_t c = 0; c < matrix->columns; c++) {
        const float *column = (const float *)self->columns->pdata[c] + first_row;
        for (size_t row = 0; row < matrix->rows; row++) {
            matrix_row(matrix, row)[c] = column[row];
        }
    }
    return matrix;
}

const float *feature_column(const RankerFeatures *self, const char *name) {
    guint index = 0;
    bool found = g_ptr_array_find_with_equal_func(self->names, name, g_str_equal, &index);
    g_assert(found);
    return self->columns->pdata[index];
}

float *feature_add(RankerFeatures *self, const char *name, float initial) {
    float *column = g_new(float, self->count);
    for (uint32_t row = 0; row < self->count; row++) {
        column[row] = initial;
    }
    g_ptr_array_add(self->names, g_strdup(name));
    g_ptr_array_add(self->columns, column);
    return column;
}

float *feature_add_derived(RankerFeatures *self, const char *name, const char *ending) {
    g_autofree char *derived = g_strconcat(name, ending, NULL);
    return feature_add(self, derived, NAN);
}

void feature_add_rank(RankerFeatures *self, const char *name, const float *values) {
    float *column = feature_add_derived(self, name, "_rank");
    g_autofree float *ranks = values ? order_ranks(values, self->count) : NULL;
    for (uint32_t row = 0; ranks && row < self->count; row++) {
        column[row] = logf((float)self->count + 1 - ranks[row]);
    }
}

void feature_add_context(RankerFeatures *self, const char *name, const float *values) {
    const Layout *layout = self->analysis->layout;
    g_autofree float *routines = g_new0(float, layout->routine_count);
    g_autofree float *files = g_new0(float, layout->file_count);
    float largest = 0;
    for (uint32_t row = 0; row < self->count; row++) {
        const Position *position = &layout->positions[self->elements[row]];
        routines[position->routine] = fmaxf(routines[position->routine], values[row]);
        files[position->file] = fmaxf(files[position->file], values[row]);
        largest = fmaxf(largest, values[row]);
    }
    float *by_routine = feature_add_derived(self, name, "_routine");
    float *by_file = feature_add_derived(self, name, "_file");
    for (uint32_t row = 0; largest > 0 && row < self->count; row++) {
        const Position *position = &layout->positions[self->elements[row]];
        by_routine[row] = routines[position->routine] / largest;
        by_file[row] = files[position->file] / largest;
    }
}
