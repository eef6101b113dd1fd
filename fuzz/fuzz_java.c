/* Java source, through the reader, the resolver, the metrics, and the features and the findings.
 *
 * Loading the whole standard library would take nearly all the time, so a part of it stands in:
 *     names='Record|Enum|Class|String|System|Thread|Integer|Exception|ArrayList|HashMap|Function|File|Socket'
 *     java scripts/JavaLibraryOutline.java "java[.][a-z.]+($names)" > fuzz/java_library.txt
 */
#include <math.h>

#include "support.h"
#include "testability/features.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Features) features =
        features_of(source_project_parse("A.java", (const char *)data, size), true);
    for (unsigned row = 0; row < features->classes->len; row++) {
        for (unsigned column = 0; column < features->columns->len; column++) {
            g_assert_true(isfinite(features->values[(size_t)row * features->columns->len + column]));
        }
    }
    return 0;
}
