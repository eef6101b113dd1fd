/* Checks one triangle, given as a=3 b=4 c=5, against the definitions applied to its sorted sides. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "triangle.h"

static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

static const char *expected_kind(int a, int b, int c) {
    int side[] = {a, b, c};
    qsort(side, 3, sizeof *side, compare);
    if (side[0] + side[1] <= side[2]) {
        return "none";
    }
    if (side[0] == side[1] || side[1] == side[2]) {
        return side[0] == side[2] ? "equilateral" : "isosceles";
    }
    return side[0] * side[0] + side[1] * side[1] == side[2] * side[2] ? "right" : "scalene";
}

int main(int argc, char **argv) {
    int a, b, c;
    if (argc != 4 ||
        sscanf(argv[1], "a=%d", &a) + sscanf(argv[2], "b=%d", &b) + sscanf(argv[3], "c=%d", &c) != 3) {
        fputs("usage: test_triangle a=N b=N c=N\n", stderr);
        return 2;
    }
    const char *expected = expected_kind(a, b, c), *actual = triangle_kind(a, b, c);
    if (strcmp(actual, expected) != 0) {
        printf("expected %s, got %s\n", expected, actual);
        return 1;
    }
    return 0;
}
