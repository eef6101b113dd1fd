/* The reader of source maps. */
#include "runners/node/source_map.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(SourceMap) map = source_map_parse((const char *)data, size, "/project");
    for (uint32_t line = 1; map && line < 8; line++) {
        SourcePlace place = source_map_find(map, line, 4 * line);
        g_assert(!place.path || g_path_is_absolute(place.path));
    }
    return 0;
}
