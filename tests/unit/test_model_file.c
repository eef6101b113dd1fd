/* The model file: every kind of model survives it, and every kind of damage is refused. */
#include "unit.h"

#include <string.h>

#include "learn/backprop.h"
#include "learn/forest.h"
#include "learn/model_file.h"
#include "learn/scaling.h"
#include "learn_samples.h"

static const char *const FEATURES[] = {"a", "b", NULL};

static Model *small_model(ModelKind kind, const Matrix *rows) {
    g_autoptr(Matrix) targets = xor_targets(rows);
    Model *model = model_new("test", FEATURES, kind);
    ForestOptions forest = {{.depth = 2, .min_leaf = 1}, .trees = 2, .bootstrap = true};
    if (kind == MODEL_NETWORK) {
        model->network =
            backprop_train(rows, targets, &(BackpropOptions){{3}, .rate = 0.1F, .epochs = 2, .batch = 9});
    } else if (kind == MODEL_VOTE) {
        forest_adaboost(rows, targets, &forest, 3, model->ensembles, model->votes);
    } else {
        g_ptr_array_add(model->ensembles, forest_train(rows, targets, &forest));
    }
    model_set_table(model, MODEL_SCALING, scaling_fit(rows));
    return model;
}

static void assert_refused(const void *bytes, size_t size, const char *purpose, const char *cause) {
    g_autoptr(GError) error = NULL;
    assert_null(model_decode(bytes, size, purpose, "m", &error));
    assert_non_null(strstr(error->message, cause));
}

TEST(every_kind_predicts_the_same_when_read_back) {
    g_autoptr(Matrix) rows = random_rows(40, 2, 1);
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        g_autoptr(Model) model = small_model(kind, rows);
        g_autoptr(GBytes) bytes = model_encode(model);
        g_autoptr(Model) copy =
            model_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), "test", "m", NULL);
        assert_non_null(copy);
        assert_true(g_strv_equal((const char *const *)copy->features, FEATURES));
        g_autoptr(Matrix) before = model_predict(model, rows);
        g_autoptr(Matrix) after = model_predict(copy, rows);
        assert_memory_equal(before->values, after->values, 80 * sizeof(float));
    }
}

TEST(any_changed_or_missing_byte_is_refused) {
    g_autoptr(Matrix) rows = random_rows(40, 2, 1);
    g_autoptr(Model) model = small_model(MODEL_SUM, rows);
    size_t size = 0;
    g_autofree uint8_t *bytes = g_bytes_unref_to_data(model_encode(model), &size);
    assert_refused(bytes, size, "ranking", "a ranking model is needed");
    for (size_t i = 0; i < size; i++) {
        assert_refused(bytes, i, "test", i < 8 ? "not a faultline model" : "damaged");
        bytes[i] ^= 4;
        assert_refused(bytes, size, "test",
                       i < 8    ? "not a faultline model"
                       : i < 12 ? "format version"
                                : "damaged");
        bytes[i] ^= 4;
    }
}

TEST(unsafe_trees_are_refused_though_the_checksum_holds) {
    g_autoptr(Matrix) rows = random_rows(40, 2, 1);
    const TreeNode bad_roots[] = {{0, 0, 0, 0}, {0, 999, 0, 0}, {0, 1, 2, 0}, {0, 1, 0, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(bad_roots); i++) {
        g_autoptr(Model) model = small_model(MODEL_SUM, rows);
        g_array_index(((Ensemble *)model->ensembles->pdata[0])->nodes, TreeNode, 0) = bad_roots[i];
        g_autoptr(GBytes) bytes = model_encode(model);
        assert_refused(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), "test", "damaged");
    }
}

TEST(features_are_matched_by_name) {
    g_autoptr(Model) model = model_new("test", FEATURES, MODEL_SUM);
    g_autofree uint32_t *columns =
        model_match_features(model, (const char *[]){"b", "x", "a", NULL}, "m", NULL);
    assert_memory_equal(columns, ((uint32_t[]){2, 0}), 2 * sizeof *columns);
    g_autoptr(GError) error = NULL;
    assert_null(model_match_features(model, (const char *[]){"a", NULL}, "m", &error));
    assert_non_null(strstr(error->message, "'b'"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_predicts_the_same_when_read_back),
        cmocka_unit_test(any_changed_or_missing_byte_is_refused),
        cmocka_unit_test(unsafe_trees_are_refused_though_the_checksum_holds),
        cmocka_unit_test(features_are_matched_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
