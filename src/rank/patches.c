/* The note is JSON: `lines` lists {element, breaks, mended, weight}, with each element by its name, and
 * `patches` is as `suggest --format json` prints it. */
#include "rank/patches.h"

#include <math.h>

/* On real bugs, a line was faulty half of the time if a change to it mended a test and broke none, 8% of the
 * time if it also broke others, and 4% of the time otherwise. The gains are those odds against the last. A
 * far-fetched change, such as a guard for just the failing input, can be made at many lines and says less of
 * each. */
#define MENDING_GAIN 24.0
#define BREAKING_GAIN 2.0
#define USUAL_WEIGHT 0.25

double line_response_gain(const LineResponse *self) {
    double gain = (self->breaks ? BREAKING_GAIN - 1 : MENDING_GAIN - 1) * sqrt(self->weight / USUAL_WEIGHT);
    return self->mended > 0 ? 1 + gain * (self->breaks ? 1 : self->mended) : 1;
}

char *patches_note(const Spectrum *spectrum, const GArray *responses, json_t *patches) {
    g_autoptr(json_t) lines = json_array();
    for (guint i = 0; i < responses->len; i++) {
        const LineResponse *response = &g_array_index(responses, LineResponse, i);
        if (response->mended > 0) {
            json_array_append_new(lines, json_pack("{s:o, s:b, s:f, s:f}", "element",
                                                   json_text(spectrum->elements[response->element].name),
                                                   "breaks", response->breaks, "mended", response->mended,
                                                   "weight", response->weight));
        }
    }
    g_autoptr(json_t) note = json_pack("{s:O, s:O}", "lines", lines, "patches", patches);
    return json_dumps(note, JSON_COMPACT | JSON_REAL_PRECISION(4));
}

static json_t *stored_list(const Spectrum *spectrum, const char *key) {
    const char *text = spectrum_note(spectrum, PATCHES_NOTE);
    g_autoptr(json_t) note = text ? json_loads(text, 0, NULL) : NULL;
    return json_is_array(json_object_get(note, key)) ? json_incref(json_object_get(note, key)) : json_array();
}

json_t *patches_stored(const Spectrum *spectrum) {
    return stored_list(spectrum, "patches");
}

void patches_weigh(const Spectrum *spectrum, double *scores) {
    g_autoptr(json_t) lines = stored_list(spectrum, "lines");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *name;
        int breaks;
        LineResponse response;
        if (json_unpack(json_array_get(lines, i), "{s:s, s:b, s:F, s:F}", "element", &name, "breaks", &breaks,
                        "mended", &response.mended, "weight", &response.weight) == 0 &&
            (response.element = spectrum_find_element(spectrum, name)) != NO_INDEX) {
            response = (LineResponse){response.element, breaks, CLAMP(response.mended, 0, 1),
                                      CLAMP(response.weight, 0, 2)};
            scores[response.element] *= line_response_gain(&response);
        }
    }
}
