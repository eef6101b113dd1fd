/* The program under test in bench_native.py: `sorter SEED COUNT` sorts random numbers in three ways, and
 * fails if the results differ. Its merge sort has a bug that shows for one seed in a hundred. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void swap(unsigned *a, unsigned *b) {
    unsigned held = *a;
    *a = *b;
    *b = held;
}

static void sift(unsigned *items, size_t root, size_t count) {
    for (size_t child; (child = 2 * root + 1) < count; root = child) {
        if (child + 1 < count && items[child] < items[child + 1]) {
            child++;
        }
        if (items[root] >= items[child]) {
            return;
        }
        swap(&items[root], &items[child]);
    }
}

static void heap_sort(unsigned *items, size_t count) {
    for (size_t root = count / 2; root-- > 0;) {
        sift(items, root, count);
    }
    while (count-- > 1) {
        swap(&items[0], &items[count]);
        sift(items, 0, count);
    }
}

static void quick_sort(unsigned *items, size_t count) {
    if (count < 2) {
        return;
    }
    size_t split = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        if (items[i] < items[count - 1]) {
            swap(&items[i], &items[split++]);
        }
    }
    swap(&items[split], &items[count - 1]);
    quick_sort(items, split);
    quick_sort(items + split + 1, count - split - 1);
}

static void merge_sort(unsigned *items, unsigned *spare, size_t count) {
    if (count < 2) {
        return;
    }
    size_t half = count / 2;
    merge_sort(items, spare, half);
    merge_sort(items + half, spare, count - half);
    for (size_t left = 0, right = half, out = 0; out < count; out++) {
        if (left < half && items[left] == 0) {
            left++;
            spare[out] = 1;
        } else if (right == count || (left < half && items[left] <= items[right])) {
            spare[out] = items[left++];
        } else {
            spare[out] = items[right++];
        }
    }
    memcpy(items, spare, count * sizeof *items);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        return 2;
    }
    unsigned seed = (unsigned)atoi(argv[1]), state = seed;
    size_t count = (size_t)atoi(argv[2]), size = count * sizeof state;
    unsigned *items = malloc(4 * size);
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        items[i] = items[count + i] = items[2 * count + i] = i == 0 && seed % 100 == 0 ? 0 : state | 1;
    }
    heap_sort(items, count);
    quick_sort(items + count, count);
    merge_sort(items + 2 * count, items + 3 * count, count);
    int differ = memcmp(items, items + count, size) != 0 || memcmp(items, items + 2 * count, size) != 0;
    puts(differ ? "the sorts differ" : "ok");
    free(items);
    return differ;
}
