#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include "shapes.h"

TEST_CASE("area, of a * \\ square") { CHECK(shapes::area(2, 2) == 4); }
TEST_CASE("wide") { CHECK(shapes::area(3, 4) == 12); }
TEST_CASE("left out" * doctest::skip()) { CHECK(false); }
TEST_CASE_TEMPLATE("types", T, double) { CHECK_THROWS(shapes::area<T>(-1, 1)); }
TEST_CASE("crash") { *(volatile int *)(long)shapes::area(0, 0) = 1; }
