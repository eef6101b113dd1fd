/* The probes repeat this rule, so it is one that every language has at hand: CRC-32 modulo the count. */
#include "base/shard.h"

#include <glib.h>
#include <zlib.h>

bool shard_parse(const char *text, Shard *shard) {
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 index, count;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, SHARD_LIMIT, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL)) {
        return false;
    }
    *shard = (Shard){index - 1, count};
    return true;
}

bool shard_holds(Shard shard, const char *name) {
    return shard.count == 1 || crc32_z(0, (const Bytef *)name, strlen(name)) % shard.count == shard.index;
}
