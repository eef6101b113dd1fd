cmake_minimum_required(VERSION 3.25)
project(faultline VERSION 0.1.0 LANGUAGES C ASM)

option(FAULTLINE_TESTS "Build the unit tests and the fuzz targets" OFF)
option(FAULTLINE_LIBFUZZER "Link the fuzz targets with libFuzzer instead of the corpus replayer" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER
    ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.74 jansson expat sqlite3 libzstd zlib)
find_library(CSV_LIBRARY csv REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)

# Contraction is off so that scores do not depend on the processor that computed them.
add_library(faultline_flags INTERFACE)
target_compile_options(faultline_flags INTERFACE "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wformat=2;\
-Wstrict-prototypes;-Wmissing-prototypes;-Wvla;-Wno-missing-field-initializers;-ffp-contract=off;-fno-math-errno>")
target_compile_definitions(faultline_flags INTERFACE _GNU_SOURCE FAULTLINE_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(faultline_core STATIC ${library_sources})
target_include_directories(faultline_core PUBLIC src)
target_link_libraries(faultline_core PUBLIC
  faultline_flags PkgConfig::LIBRARIES ${CSV_LIBRARY} OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/main.c$")
add_library(faultline_cli STATIC ${cli_sources})
target_link_libraries(faultline_cli PUBLIC faultline_core)
add_executable(faultline src/cli/main.c)
target_link_libraries(faultline PRIVATE faultline_cli)
include(cmake/Install.cmake)

include(cmake/Embed.cmake)
include(cmake/Page.cmake)
faultline_embed(ranker_model models/ranking.model)
faultline_embed(testability_model models/testability.model)
include(cmake/PythonAgent.cmake)
include(cmake/TreeSitter.cmake)
include(cmake/GoAgent.cmake)
include(cmake/JvmAgent.cmake)
include(cmake/NativeAgent.cmake)
include(cmake/NodeAgent.cmake)
include(cmake/RustAgent.cmake)

if(FAULTLINE_TESTS)
  include(cmake/Tests.cmake)
endif()
