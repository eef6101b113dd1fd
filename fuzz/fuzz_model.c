/* The model file, and prediction from whatever it accepts. The checksum is put right, so that the fuzzer gets
 * past it. */
#include <string.h>
#include <zlib.h>

#include "learn/forecast.h"
#include "learn/model_file.h"
#include "support.h"

enum { CHECKSUM_AT = 12, BODY_AT = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree uint8_t *bytes = g_memdup2(data, size);
    if (size > BODY_AT) {
        uint32_t checksum = (uint32_t)crc32_z(0, bytes + BODY_AT, size - BODY_AT);
        memcpy(bytes + CHECKSUM_AT, &checksum, sizeof checksum);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Model) model = model_decode(bytes, size, "testability", "m", &error);
    g_assert((model == NULL) == (error != NULL));
    if (model && forecast_supports(model)) {
        g_autoptr(Matrix) rows = matrix_new(2, g_strv_length(model->features));
        rows->values[0] = 1e9F;
        g_autofree Forecast *forecasts = forecast_rows(model, rows);
        g_assert(0 <= forecasts->low && forecasts->low <= forecasts->value &&
                 forecasts->value <= forecasts->high && forecasts->high <= 1);
    }
    return 0;
}
