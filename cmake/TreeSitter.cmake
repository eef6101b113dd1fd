# Builds the tree-sitter runtime and its Java grammar from hash-pinned npm tarballs.
# `npm pack` downloads them, so the user's registry and proxy apply and no package script runs.
# To build offline, put the tarballs in DEPS_CACHE.
include(FetchContent)
set(DEPS_CACHE "${PROJECT_SOURCE_DIR}/build/tarballs" CACHE PATH "Downloaded npm tarballs")

function(npm_source name version sha256 out_dir)
  set(tarball "${DEPS_CACHE}/${name}-${version}.tgz")
  if(NOT EXISTS "${tarball}")
    find_program(NPM npm REQUIRED)
    file(MAKE_DIRECTORY "${DEPS_CACHE}")
    execute_process(
      COMMAND "${NPM}" pack --silent --ignore-scripts "${name}@${version}"
      WORKING_DIRECTORY "${DEPS_CACHE}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  endif()
  FetchContent_Declare(${name} URL "${tarball}" URL_HASH SHA256=${sha256}
                       DOWNLOAD_EXTRACT_TIMESTAMP OFF SOURCE_SUBDIR no-cmake)
  FetchContent_MakeAvailable(${name})
  set(${out_dir} "${${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

npm_source(tree-sitter 0.25.1 07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3 runtime)
npm_source(tree-sitter-java 0.23.5 6b6c1b62605f9d8bb80efd2ebe5951a87b182faafa3eeb67c460a667818551b6 java)

set(runtime "${runtime}/vendor/tree-sitter/lib")
add_library(tree_sitter STATIC "${runtime}/src/lib.c" "${java}/src/parser.c")
target_include_directories(tree_sitter SYSTEM PUBLIC "${runtime}/include" PRIVATE "${runtime}/src")
target_compile_definitions(tree_sitter PRIVATE _POSIX_C_SOURCE=200112L _DEFAULT_SOURCE NDEBUG)
# Parsing is most of the time of `metrics`, so it is optimised and left uninstrumented in every build.
target_compile_options(tree_sitter PRIVATE -O3 -g0 -w -fno-sanitize=all)
target_link_libraries(faultline_core PUBLIC tree_sitter)

faultline_embed(java_library src/source/java/library.txt)

# The floor of bench/bench_metrics.py.
add_executable(bare_parse EXCLUDE_FROM_ALL bench/bare_parse.c)
target_link_libraries(bare_parse PRIVATE tree_sitter faultline_flags PkgConfig::LIBRARIES)
