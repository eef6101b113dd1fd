/* Encoding and decoding models. GVariant does the framing; the checks here are on what the parts mean. */
#include "learn/model_file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "base/input.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && sizeof(TreeNode) == 12);

enum { FORMAT_VERSION = 1, MAX_OUTPUTS = 256 };

typedef struct {
    char signature[8];
    uint32_t version;
    uint32_t checksum; /* CRC-32 of what follows */
} Header;

static const char SIGNATURE[] = "FLMODEL\n";

#define MATRIX_TYPE "(uau)"                 /* columns, values */
#define ENSEMBLE_TYPE "(uuauauauad)"        /* outputs, width, roots, nodes, values, gains */
#define NETWORK_TYPE "(uua" MATRIX_TYPE ")" /* activation, outputs, layers */
/* purpose, features, kind, ensembles, votes, network, tables */
#define MODEL_TYPE "(sasua" ENSEMBLE_TYPE "au" NETWORK_TYPE "a{s" MATRIX_TYPE "})"

/* GVariant has no floats, so every array but the gains is stored as 32-bit words. */
static GVariant *encode_words(const void *data, size_t words) {
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, data, words, sizeof(uint32_t));
}

static GVariant *encode_array(GArray *array) {
    return encode_words(array->data, (size_t)array->len * g_array_get_element_size(array) / sizeof(uint32_t));
}

static GVariant *encode_matrix(const Matrix *matrix) {
    return g_variant_new("(u@au)", (guint32)matrix->columns,
                         encode_words(matrix->values, matrix->rows * matrix->columns));
}

static GVariant *encode_network(const Network *network) {
    GVariantBuilder layers = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" MATRIX_TYPE));
    for (size_t i = 0; network && i < network->layers->len; i++) {
        g_variant_builder_add_value(&layers, encode_matrix(network->layers->pdata[i]));
    }
    return g_variant_new(NETWORK_TYPE, network ? network->activation : 0,
                         (guint32)(network ? network->outputs : 0), &layers);
}

GBytes *model_encode(const Model *model) {
    GVariantBuilder ensembles = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" ENSEMBLE_TYPE));
    for (size_t i = 0; i < model->ensembles->len; i++) {
        const Ensemble *e = model->ensembles->pdata[i];
        g_variant_builder_add(
            &ensembles, "(uu@au@au@au@ad)", (guint32)e->outputs, (guint32)e->width, encode_array(e->roots),
            encode_array(e->nodes), encode_array(e->values),
            g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, e->gains, e->features, sizeof(double)));
    }
    GVariantBuilder tables = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{s" MATRIX_TYPE "}"));
    for (size_t i = 0; i < model->tables->len; i++) {
        g_variant_builder_add(&tables, "{s*}", model->table_names->pdata[i],
                              encode_matrix(model->tables->pdata[i]));
    }
    g_autoptr(GVariant) body = g_variant_ref_sink(g_variant_new(
        "(s^asua" ENSEMBLE_TYPE "@au*a{s" MATRIX_TYPE "})", model->purpose, model->features, model->kind,
        &ensembles, encode_array(model->votes), encode_network(model->network), &tables));

    size_t size = g_variant_get_size(body);
    uint8_t *bytes = g_malloc(sizeof(Header) + size);
    g_variant_store(body, bytes + sizeof(Header));
    Header header = {.version = FORMAT_VERSION,
                     .checksum = (uint32_t)crc32_z(0, bytes + sizeof(Header), size)};
    memcpy(header.signature, SIGNATURE, sizeof header.signature);
    memcpy(bytes, &header, sizeof header);
    return g_bytes_new_take(bytes, sizeof(Header) + size);
}

static uint32_t decode_number(GVariant *tuple, size_t field) {
    uint32_t number = 0;
    g_variant_get_child(tuple, field, "u", &number);
    return number;
}

static void decode_array(GVariant *tuple, size_t field, GArray *array) {
    g_autoptr(GVariant) words = g_variant_get_child_value(tuple, field);
    g_array_append_vals(array, g_variant_get_data(words),
                        (guint)(g_variant_get_size(words) / g_array_get_element_size(array)));
}

/* A malformed matrix, or one with a number that is not finite, comes back with no rows. */
static Matrix *decode_matrix(GVariant *parent, size_t index) {
    g_autoptr(GVariant) tuple = g_variant_get_child_value(parent, index);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(float));
    decode_array(tuple, 1, values);
    size_t columns = decode_number(tuple, 0);
    Matrix *matrix = matrix_new(columns ? values->len / columns : 0, columns);
    for (size_t i = 0; i < matrix->rows * columns; i++) {
        matrix->values[i] = g_array_index(values, float, i);
        matrix->rows = isfinite(matrix->values[i]) ? matrix->rows : 0;
    }
    return matrix;
}

static bool decode_ensembles(GVariant *body, Model *model, size_t features) {
    g_autoptr(GVariant) list = g_variant_get_child_value(body, 3);
    for (size_t i = 0; i < g_variant_n_children(list); i++) {
        g_autoptr(GVariant) tuple = g_variant_get_child_value(list, i);
        Ensemble *ensemble = ensemble_new(features, decode_number(tuple, 0), decode_number(tuple, 1));
        g_ptr_array_add(model->ensembles, ensemble);
        decode_array(tuple, 2, ensemble->roots);
        decode_array(tuple, 3, ensemble->nodes);
        decode_array(tuple, 4, ensemble->values);
        g_autoptr(GVariant) gains = g_variant_get_child_value(tuple, 5);
        if (g_variant_get_size(gains) != features * sizeof(double) || !ensemble_is_sound(ensemble) ||
            ensemble->outputs != model_outputs(model)) {
            return false;
        }
        g_variant_store(gains, ensemble->gains);
    }
    decode_array(body, 4, model->votes);
    for (size_t i = 0; i < model->votes->len; i++) {
        if (!isnormal(g_array_index(model->votes, float, i)) || g_array_index(model->votes, float, i) < 0) {
            return false;
        }
    }
    return model->ensembles->len > 0 &&
           model->ensembles->len == (model->kind == MODEL_VOTE ? model->votes->len : 1);
}

static bool decode_network(GVariant *body, Model *model, size_t features) {
    g_autoptr(GVariant) tuple = g_variant_get_child_value(body, 5);
    g_autoptr(GVariant) layers = g_variant_get_child_value(tuple, 2);
    model->network = network_new(decode_number(tuple, 0), decode_number(tuple, 1));
    for (size_t i = 0; i < g_variant_n_children(layers); i++) {
        g_ptr_array_add(model->network->layers, decode_matrix(layers, i));
    }
    return network_is_sound(model->network, features);
}

static bool decode_tables(GVariant *body, Model *model, size_t features) {
    g_autoptr(GVariant) list = g_variant_get_child_value(body, 6);
    for (size_t i = 0; i < g_variant_n_children(list); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(list, i);
        const char *name = NULL;
        g_variant_get_child(entry, 0, "&s", &name);
        model_set_table(model, name, decode_matrix(entry, 1));
    }
    const Matrix *scaling = model_table(model, MODEL_SCALING);
    return !scaling || (scaling->rows == 2 && scaling->columns == features);
}

static Model *decode_body(const void *bytes, size_t size) {
    g_autoptr(GBytes) borrowed = g_bytes_new_static(bytes, size);
    g_autoptr(GVariant) body =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(MODEL_TYPE), borrowed, false));
    if (!g_variant_is_normal_form(body)) {
        return NULL;
    }
    const char *purpose = NULL;
    g_autofree const char **names = NULL;
    g_variant_get_child(body, 0, "&s", &purpose);
    g_variant_get_child(body, 1, "^a&s", &names);
    g_autoptr(Model) model = model_new(purpose, names, decode_number(body, 2));
    size_t features = g_strv_length(model->features);
    bool sound = features > 0 && features <= ENSEMBLE_MAX_FEATURES && model->kind < MODEL_KIND_COUNT &&
                 (model->kind == MODEL_NETWORK ? decode_network : decode_ensembles)(body, model, features) &&
                 model_outputs(model) <= MAX_OUTPUTS && decode_tables(body, model, features);
    return sound ? g_steal_pointer(&model) : NULL;
}

static bool has_signature(const void *bytes, size_t size) {
    return size >= strlen(SIGNATURE) && memcmp(bytes, SIGNATURE, strlen(SIGNATURE)) == 0;
}

Model *model_decode(const void *bytes, size_t size, const char *purpose, const char *path, GError **error) {
    if (!has_signature(bytes, size)) {
        fail_at(error, path, 0, "not a faultline model; make one with 'faultline train -o FILE'");
        return NULL;
    }
    g_autoptr(Model) model = NULL;
    if (size > sizeof(Header)) {
        Header header;
        memcpy(&header, bytes, sizeof header);
        if (header.version != FORMAT_VERSION) {
            fail_at(error, path, 0,
                    "the model has format version %u, and this program reads version %d; upgrade faultline",
                    header.version, FORMAT_VERSION);
            return NULL;
        }
        const uint8_t *body = (const uint8_t *)bytes + sizeof header;
        if (crc32_z(0, body, size - sizeof header) == header.checksum) {
            model = decode_body(body, size - sizeof header);
        }
    }
    if (!model) {
        fail_at(error, path, 0, "the model is damaged or cut short; copy or train it again");
        return NULL;
    }
    if (!g_str_equal(model->purpose, purpose)) {
        fail_at(error, path, 0, "this is a %s model, and a %s model is needed", model->purpose, purpose);
        return NULL;
    }
    return g_steal_pointer(&model);
}

Model *model_load(const char *path, const char *purpose, GError **error) {
    size_t size = 0;
    g_autofree char *bytes = input_read_all(path, &size, error);
    return bytes ? model_decode(bytes, size, purpose, path, error) : NULL;
}

bool model_check_destination(const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *folder = g_path_get_dirname(path);
        return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
               fail_at(error, path, 0, "there is no folder '%s'", folder);
    }
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    return (file && (size == 0 || has_signature(g_mapped_file_get_contents(file), size))) ||
           fail_at(error, path, 0, "exists and is not a model, so it is left alone; choose another name");
}

bool model_save(const Model *model, const char *path, GError **error) {
    g_autoptr(GBytes) bytes = model_encode(model);
    return model_check_destination(path, error) &&
           g_file_set_contents(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), error);
}
