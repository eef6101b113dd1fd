/* Prediction from a model of any kind. */
#include "learn/model.h"

#include "learn/scaling.h"

Model *model_new(const char *purpose, const char *const *features, ModelKind kind) {
    Model *self = g_new(Model, 1);
    *self = (Model){
        .purpose = g_strdup(purpose),
        .features = g_strdupv((GStrv)features),
        .kind = kind,
        .ensembles = g_ptr_array_new_with_free_func((GDestroyNotify)ensemble_free),
        .votes = g_array_new(false, false, sizeof(float)),
        .table_names = g_ptr_array_new_with_free_func(g_free),
        .tables = g_ptr_array_new_with_free_func((GDestroyNotify)matrix_free),
    };
    return self;
}

Model *model_from_ensemble(const char *purpose, const char *const *features, Ensemble *ensemble) {
    Model *self = model_new(purpose, features, MODEL_SUM);
    g_ptr_array_add(self->ensembles, ensemble);
    return self;
}

void model_free(Model *self) {
    if (!self) {
        return;
    }
    g_free(self->purpose);
    g_strfreev(self->features);
    g_ptr_array_unref(self->ensembles);
    g_array_unref(self->votes);
    network_free(self->network);
    g_ptr_array_unref(self->table_names);
    g_ptr_array_unref(self->tables);
    g_free(self);
}

size_t model_outputs(const Model *self) {
    return self->network ? self->network->outputs : ((const Ensemble *)self->ensembles->pdata[0])->outputs;
}

void model_set_table(Model *self, const char *name, Matrix *table) {
    g_ptr_array_add(self->table_names, g_strdup(name));
    g_ptr_array_add(self->tables, table);
}

const Matrix *model_table(const Model *self, const char *name) {
    for (size_t i = self->tables->len; i-- > 0;) {
        if (g_str_equal(self->table_names->pdata[i], name)) {
            return self->tables->pdata[i];
        }
    }
    return NULL;
}

uint32_t *model_match_features(const Model *self, const char *const *available, const char *path,
                               GError **error) {
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; available[i]; i++) {
        g_hash_table_insert(places, (char *)available[i], GSIZE_TO_POINTER(i + 1));
    }
    g_autofree uint32_t *columns = g_new(uint32_t, g_strv_length(self->features));
    for (size_t i = 0; self->features[i]; i++) {
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, self->features[i]));
        if (place == 0) {
            fail_at(
                error, path, 0,
                "the model needs the feature '%s', which this program does not measure; train it again on "
                "features that it does",
                self->features[i]);
            return NULL;
        }
        columns[i] = (uint32_t)(place - 1);
    }
    return g_steal_pointer(&columns);
}

/* The share of the whole vote that one ensemble has. */
static float vote_share(const Model *self, size_t index) {
    if (self->kind != MODEL_VOTE) {
        return 1;
    }
    float total = 0;
    for (size_t i = 0; i < self->votes->len; i++) {
        total += g_array_index(self->votes, float, i);
    }
    return g_array_index(self->votes, float, index) / total;
}

static Matrix *count_votes(const Model *self, const GPtrArray *sums) {
    /* Often there is one voter, so its probabilities break the ties among the classes that have no vote. */
    const float tie_breaker = 1e-3F;
    Matrix *shares = matrix_new(((const Matrix *)sums->pdata[0])->rows, model_outputs(self));
    for (size_t i = 0; i < self->ensembles->len; i++) {
        const Matrix *opinions = sums->pdata[i];
        float share = vote_share(self, i);
        for (size_t row = 0; row < shares->rows; row++) {
            const float *opinion = matrix_row(opinions, row);
            matrix_row(shares, row)[floats_argmax(opinion, shares->columns)] += share * (1 - tie_breaker);
            for (size_t k = 0; k < shares->columns; k++) {
                matrix_row(shares, row)[k] += share * tie_breaker * opinion[k];
            }
        }
    }
    return shares;
}

Matrix *model_scale(const Model *self, const Matrix *rows) {
    const Matrix *scaling = model_table(self, MODEL_SCALING);
    return scaling ? scaling_apply(scaling, rows) : NULL;
}

Matrix *model_conclude(const Model *self, GPtrArray *sums) {
    Matrix *outputs = self->kind == MODEL_VOTE ? count_votes(self, sums) : sums->pdata[0];
    for (size_t row = 0; self->kind == MODEL_SOFTMAX && row < outputs->rows; row++) {
        floats_softmax(matrix_row(outputs, row), outputs->columns);
    }
    for (size_t i = self->kind != MODEL_VOTE; i < sums->len; i++) {
        matrix_free(sums->pdata[i]);
    }
    g_ptr_array_unref(sums);
    return outputs;
}

Matrix *model_predict(const Model *self, const Matrix *rows) {
    g_autoptr(Matrix) scaled = model_scale(self, rows);
    rows = scaled ? scaled : rows;
    if (self->kind == MODEL_NETWORK) {
        return network_predict(self->network, rows);
    }
    GPtrArray *sums = g_ptr_array_new();
    for (size_t i = 0; i < self->ensembles->len; i++) {
        g_ptr_array_add(sums, ensemble_predict(self->ensembles->pdata[i], rows));
    }
    return model_conclude(self, sums);
}

float *model_split_importance(const Model *self) {
    if (self->kind == MODEL_NETWORK) {
        return NULL;
    }
    size_t features = g_strv_length(self->features);
    float *shares = g_new0(float, features);
    for (size_t i = 0; i < self->ensembles->len; i++) {
        const Ensemble *ensemble = self->ensembles->pdata[i];
        double total = 1e-300;
        for (size_t feature = 0; feature < features; feature++) {
            total += ensemble->gains[feature];
        }
        float share = vote_share(self, i);
        for (size_t feature = 0; feature < features; feature++) {
            shares[feature] += share * (float)(ensemble->gains[feature] / total);
        }
    }
    return shares;
}
