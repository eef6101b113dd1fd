/* Python source, through the reader, the resolver, the metrics and the findings. */
#include "metrics/metrics.h"
#include "support.h"
#include "testability/ratings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(SourceProject) project = source_project_parse("a.py", (const char *)data, size);
    g_autoptr(Metrics) metrics = metrics_measure(project);
    g_autoptr(GArray) ratings = ratings_find(project);
    for (unsigned i = 0; i < ratings->len; i++) {
        const Rating *rating = &g_array_index(ratings, Rating, i);
        g_assert_true(rating->decided <= rating->held && rating->held <= rating->branches);
    }
    return 0;
}
