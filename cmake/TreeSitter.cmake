# Builds the tree-sitter runtime and its grammars from hash-pinned npm tarballs.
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
npm_source(tree-sitter-c 0.24.1 8e9ecd7687665d2fa1b3c07fbd1f4380b7d285850d6954629e2156e1b757451e c)
npm_source(tree-sitter-cpp 0.23.4 615d152f70e7a6bed8f15a93c3c0c264c40dc71c1b6a1445646fff9439e776bc cpp)
npm_source(tree-sitter-go 0.25.0 f7265544d6b297797dc3675c02b76fb182c177ce29fda10ac1f36e9ab33fd90e go)
npm_source(tree-sitter-java 0.23.5 6b6c1b62605f9d8bb80efd2ebe5951a87b182faafa3eeb67c460a667818551b6 java)
npm_source(tree-sitter-javascript 0.25.0 6214ce23d03aba525ba8edd6ca7caf365c969f2c2dbfc353e376ca54507ffb92 javascript)
npm_source(tree-sitter-python 0.25.0 63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096 python)
npm_source(tree-sitter-rust 0.24.0 4248da0b9ea40fec13ef010822e7b92a9d1ebdf74f6f2733539b1dbbb086c5bb rust)
npm_source(tree-sitter-typescript 0.23.2 0fdf63c35930a75885145d75ee63cb879da2d49db9bfe454bd8e60b08ba778a1 typescript)

set(runtime "${runtime}/vendor/tree-sitter/lib")
add_library(tree_sitter STATIC "${runtime}/src/lib.c")
foreach(grammar ${c} ${cpp} ${go} ${java} ${javascript} ${python} ${rust} ${typescript}/typescript ${typescript}/tsx)
  file(GLOB grammar_sources "${grammar}/src/*.c")
  target_sources(tree_sitter PRIVATE ${grammar_sources})
  set_source_files_properties(${grammar_sources} PROPERTIES INCLUDE_DIRECTORIES "${grammar}/src")
  if(NOT grammar STREQUAL java)
    # A generated lexer is one huge function, which takes several times as long to compile at -O3.
    set_source_files_properties("${grammar}/src/parser.c" PROPERTIES COMPILE_OPTIONS -O1)
  endif()
endforeach()
target_include_directories(tree_sitter SYSTEM PUBLIC "${runtime}/include" PRIVATE "${runtime}/src")
target_compile_definitions(tree_sitter PRIVATE _POSIX_C_SOURCE=200112L _DEFAULT_SOURCE NDEBUG)
# Parsing is most of the time of `metrics`, so it is optimised and left uninstrumented in every build.
target_compile_options(tree_sitter PRIVATE -O3 -g0 -w -fno-sanitize=all)
target_link_libraries(faultline_core PUBLIC tree_sitter)

faultline_embed(java_library src/source/java/library.txt)
foreach(language c cpp go java javascript python rust typescript)
  faultline_embed(${language}_query src/source/syntax/queries/${language}.scm)
endforeach()

# The floor of bench/bench_metrics.py.
add_executable(bare_parse EXCLUDE_FROM_ALL bench/bare_parse.c)
target_link_libraries(bare_parse PRIVATE tree_sitter faultline_flags PkgConfig::LIBRARIES)
