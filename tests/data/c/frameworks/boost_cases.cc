#define BOOST_TEST_MODULE Shapes
#define BOOST_TEST_DYN_LINK
#include <boost/test/unit_test.hpp>

#include "shapes.h"

BOOST_AUTO_TEST_CASE_TEMPLATE(types, T, std::tuple<double>) { BOOST_CHECK_THROW(shapes::area<T>(-1, 1), std::exception); }
BOOST_AUTO_TEST_SUITE(area)
BOOST_AUTO_TEST_CASE(square, *boost::unit_test::description("two * two: four")) { BOOST_TEST(shapes::area(2, 2) == 4); }
BOOST_AUTO_TEST_SUITE(odd)
BOOST_AUTO_TEST_CASE(wide) { BOOST_TEST(shapes::area(3, 4) == 12); }
BOOST_AUTO_TEST_CASE(crash) { *(volatile int *)(long)shapes::area(0, 0) = 1; }
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_CASE(off, *boost::unit_test::disabled()) { BOOST_TEST(false); }
BOOST_AUTO_TEST_CASE(unfit, *boost::unit_test::precondition([](auto) { return false; })) { BOOST_TEST(false); }
BOOST_AUTO_TEST_SUITE_END()
