/* Classifies triangles. It has two bugs; ../README.md tells where. */
#include "triangle.h"

#include <stdbool.h>

static bool closes(int a, int b, int c) {
    if (a <= 0 || b <= 0 || c <= 0) {
        return false;
    }
    if (a >= b && a >= c) {
        return b + c > a;
    }
    if (b >= c) {
        return a + c > b;
    }
    return a + b >= c;
}

static bool has_right_angle(int a, int b, int c) {
    if (a > b && a > c) {
        return b * b + c * c == a * a;
    }
    if (b > c) {
        return a * a + c * c == b * b;
    }
    return a * a + b * b == c * c;
}

const char *triangle_kind(int a, int b, int c) {
    if (!closes(a, b, c)) {
        return "none";
    }
    if (a == b) {
        return b == c ? "equilateral" : "isosceles";
    }
    if (b == c) {
        return "isosceles";
    }
    if (a == c) {
        return "equilateral";
    }
    if (has_right_angle(a, b, c)) {
        return "right";
    }
    return "scalene";
}
