# A small project with two bugs, for `make demo`.
cmake_minimum_required(VERSION 3.16)
project(triangle C)

add_library(triangle src/triangle.c)
target_include_directories(triangle PUBLIC src)

enable_testing()
add_executable(test_triangle tests/test_triangle.c)
target_link_libraries(test_triangle PRIVATE triangle)

# Every combination of these sides. faultline takes NAME=VALUE arguments as the test's parameters.
set(sides 0 1 2 3 4 5)
foreach(a IN LISTS sides)
  foreach(b IN LISTS sides)
    foreach(c IN LISTS sides)
      add_test(NAME sides_${a}_${b}_${c} COMMAND test_triangle a=${a} b=${b} c=${c})
    endforeach()
  endforeach()
endforeach()
