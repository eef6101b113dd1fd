#include <gtest/gtest.h>

#include "shapes.h"

class Sides : public testing::TestWithParam<std::tuple<int, const char *>> {};
TEST_P(Sides, Multiply) { EXPECT_EQ(shapes::area(std::get<0>(GetParam()), 4), std::get<0>(GetParam()) * 4); }
INSTANTIATE_TEST_SUITE_P(Some, Sides, testing::Values(std::make_tuple(2, "a, b"), std::make_tuple(3, "c")));

template <typename T> class Types : public testing::Test {};
TYPED_TEST_SUITE(Types, testing::Types<double>);
TYPED_TEST(Types, Work) { EXPECT_EQ(shapes::area<TypeParam>(1, 1), 1); }

TEST(Area, Throws) { EXPECT_THROW(shapes::area(-1, 1), std::invalid_argument); }
TEST(Area, Dies) { EXPECT_DEATH((shapes::area(3, 1), abort()), ""); }
TEST(Area, Skips) { GTEST_SKIP(); }
TEST(Area, DISABLED_Fails) { FAIL(); }
