/* One table defines each setting: its name, and its range or its choices. */
#include "learn/settings.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    double least;
    double most;
    bool fractional;
    const char *choices[4]; /* in the order of the enumeration that they stand for */
} Definition;

static const Definition DEFINITIONS[SETTING_COUNT] = {
    [SETTING_DEPTH] = {"depth", 0, 10000},
    [SETTING_CRITERION] = {"criterion", .choices = {"gini", "entropy"}},
    [SETTING_WEIGHTS] = {"weights", .choices = {"none", "balanced"}},
    [SETTING_MIN_SPLIT] = {"min-split", 2, 1e6},
    [SETTING_MIN_LEAF] = {"min-leaf", 1, 1e6},
    [SETTING_TREES] = {"trees", 1, 10000},
    [SETTING_ROUNDS] = {"rounds", 1, 100000},
    [SETTING_RATE] = {"rate", 1e-6, 1, true},
    [SETTING_LEAVES] = {"leaves", 2, 4096},
    [SETTING_L2] = {"l2", 0, 1e6, true},
    [SETTING_ROWS] = {"rows", 0.01, 1, true},
    [SETTING_FEATURES] = {"features", 0, 1, true},
    [SETTING_BINS] = {"bins", 2, 255},
    [SETTING_LOSS] = {"loss", .choices = {"squared", "joint"}},
    [SETTING_DAMPING] = {"damping", 0, 1, true},
    [SETTING_LAYERS] = {"layers", 1, 4096},
    [SETTING_ACTIVATION] = {"activation", .choices = {"relu", "tanh", "logistic"}},
    [SETTING_SOLVER] = {"solver", .choices = {"adam", "sgd"}},
    [SETTING_SCHEDULE] = {"schedule", .choices = {"constant", "adaptive"}},
    [SETTING_EPOCHS] = {"epochs", 1, 100000},
    [SETTING_BATCH] = {"batch", 1, 100000},
};

/* Whether two texts like "depth=4" are of one setting. */
static bool same_name(const char *a, const char *b) {
    size_t length = strcspn(a, "=");
    return length == strcspn(b, "=") && strncmp(a, b, length) == 0;
}

static bool parse_number(const Definition *definition, const char *text, double *value, GError **error) {
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return (end != text && !*end && *value >= definition->least && *value <= definition->most &&
            (definition->fractional || *value == floor(*value))) ||
           fail(error, "%s takes a %snumber from %g to %.0f, not '%s'", definition->name,
                definition->fractional ? "" : "whole ", definition->least, definition->most, text);
}

static bool parse_layers(Settings *self, const char *text, GError **error) {
    g_auto(GStrv) sizes = g_strsplit(text, "x", -1);
    if (!sizes[0] || g_strv_length(sizes) > BACKPROP_MAX_HIDDEN) {
        return fail(error, "layers takes 1 to %d sizes, like 256x128, not '%s'", BACKPROP_MAX_HIDDEN, text);
    }
    memset(self->layers, 0, sizeof self->layers);
    for (size_t i = 0; sizes[i]; i++) {
        double size = 0;
        if (!parse_number(&DEFINITIONS[SETTING_LAYERS], sizes[i], &size, error)) {
            return false;
        }
        self->layers[i] = (unsigned)size;
    }
    return true;
}

static bool parse_value(Settings *self, Setting setting, const char *text, GError **error) {
    const Definition *definition = &DEFINITIONS[setting];
    self->present |= 1U << setting;
    if (setting == SETTING_LAYERS) {
        return parse_layers(self, text, error);
    }
    if (!definition->choices[0]) {
        return parse_number(definition, text, &self->value[setting], error);
    }
    for (size_t i = 0; definition->choices[i]; i++) {
        if (g_ascii_strcasecmp(text, definition->choices[i]) == 0) {
            self->value[setting] = (double)i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (GStrv)definition->choices);
    return fail(error, "%s takes one of %s, not '%s'", definition->name, choices, text);
}

/* Returns each point of `grid` with each value of an axis like "depth=4,6". */
static GArray *add_axis(const GArray *grid, const char *axis, GError **error) {
    Setting setting = 0;
    while (!same_name(DEFINITIONS[setting].name, axis)) {
        setting++;
    }
    const char *equals = strchr(axis, '=');
    g_auto(GStrv) values = g_strsplit(equals ? equals + 1 : "", ",", -1);
    if (!values[0]) {
        fail(error, "'%s' has no value; write %s=VALUE,VALUE", axis, DEFINITIONS[setting].name);
        return NULL;
    }
    if ((size_t)grid->len * g_strv_length(values) > GRID_MAX) {
        fail(error, "the grid has over %d combinations; give fewer values", GRID_MAX);
        return NULL;
    }
    g_autoptr(GArray) wider = g_array_new(false, false, sizeof(Settings));
    for (size_t i = 0; i < grid->len; i++) {
        for (char **value = values; *value; value++) {
            Settings point = g_array_index(grid, Settings, i);
            if (!parse_value(&point, setting, g_strstrip(*value), error)) {
                return NULL;
            }
            g_array_append_val(wider, point);
        }
    }
    return g_steal_pointer(&wider);
}

GArray *settings_grid(const char *defaults, const char *const *overrides, GError **error) {
    g_auto(GStrv) axes = g_strsplit(defaults, " ", -1);
    GArray *grid = g_array_set_size(g_array_new(false, true, sizeof(Settings)), 1);
    for (size_t i = 0; grid && axes[i]; i++) {
        const char *axis = axes[i];
        for (size_t j = 0; overrides && overrides[j]; j++) {
            axis = same_name(overrides[j], axis) ? overrides[j] : axis;
        }
        g_autoptr(GArray) narrower = grid;
        grid = add_axis(narrower, axis, error);
    }
    return grid;
}

bool settings_offer(const char *defaults, const char *override) {
    g_auto(GStrv) axes = g_strsplit(defaults, " ", -1);
    for (char **axis = axes; *axis; axis++) {
        if (same_name(*axis, override)) {
            return true;
        }
    }
    return false;
}

char *settings_describe(const Settings *self) {
    GString *text = g_string_new(NULL);
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        const Definition *definition = &DEFINITIONS[setting];
        if (!(self->present & 1U << setting)) {
            continue;
        }
        g_string_append_printf(text, "%s%s=", text->len ? " " : "", definition->name);
        if (setting == SETTING_LAYERS) {
            for (size_t i = 0; self->layers[i]; i++) {
                g_string_append_printf(text, "%s%u", i ? "x" : "", self->layers[i]);
            }
        } else if (definition->choices[0]) {
            g_string_append(text, definition->choices[(size_t)self->value[setting]]);
        } else {
            g_string_append_printf(text, "%g", self->value[setting]);
        }
    }
    return g_string_free(text, false);
}
