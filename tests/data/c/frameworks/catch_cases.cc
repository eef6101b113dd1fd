#include <catch2/catch.hpp>

#include "shapes.h"

TEST_CASE("area, of [a] square \\ cube", "[tag]") { CHECK(shapes::area(2, 2) == 4); }
TEST_CASE("#3, wide") { CHECK(shapes::area(3, 4) == 12); }
TEMPLATE_TEST_CASE("types", "", double) { CHECK(shapes::area<TestType>(1, 1) == 1); }
TEST_CASE("crash") { *(volatile int *)(long)shapes::area(0, 0) = 1; }
