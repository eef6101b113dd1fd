# The C probe, as object files for the user's linker. It is built with flags of its own: sanitizers or
# debug information in it would leak into the user's programs. It has a private copy of the unwinder, since
# loading libgcc_s would add a tenth to a short test. What the unwinder needs of a recent glibc is weak, for
# compilers such as conda's that link against an old one.
function(faultline_probe_object name)
  set(object "${PROJECT_BINARY_DIR}/${name}.o")
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/agents/c/" OUTPUT_VARIABLE sources)
  add_custom_command(OUTPUT "${object}"
    COMMAND ${CMAKE_C_COMPILER} -std=gnu17 -D_GNU_SOURCE -O2 -Wall -Wextra
      $<$<BOOL:${FAULTLINE_TESTS}>:-Werror> -fPIC -fvisibility=hidden -fasynchronous-unwind-tables
      -r -nostdlib -o "${object}" ${sources} -lgcc_eh
    COMMAND ${CMAKE_OBJCOPY} --strip-debug --wildcard --weaken-symbol _dl_find_object
      -G __gcov_* -G llvm_* -G __wrap_* -G faultline_* -G __cyg_* -G *printf* -G *put* -G fwrite
      "${object}"
    DEPENDS ${sources} agents/c/probe.h agents/c/exchange.h agents/c/cases.h agents/c/cuts.h
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

faultline_probe_object(probe slice.c stack.c units.c events.c modules.c watching.c)
faultline_probe_object(program server.c cuts.c calls.c)
faultline_probe_object(printing printing.c)
faultline_probe_object(cmocka cmocka.c)
faultline_probe_object(unity unity.c)

# An archive, so that only a program of that framework takes its part.
add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/cases.a"
  COMMAND ${CMAKE_AR} rcsD cases.a cmocka.o unity.o
  DEPENDS "${PROJECT_BINARY_DIR}/cmocka.o" "${PROJECT_BINARY_DIR}/unity.o"
  VERBATIM)

faultline_embed(native_probe "${PROJECT_BINARY_DIR}/probe.o")
faultline_embed(native_program "${PROJECT_BINARY_DIR}/program.o")
faultline_embed(native_printing "${PROJECT_BINARY_DIR}/printing.o")
faultline_embed(native_cases "${PROJECT_BINARY_DIR}/cases.a")
faultline_embed(native_linker_script agents/c/counters.ld)
faultline_embed(native_compiler_script agents/c/compiler.sh)

pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
target_link_libraries(faultline_core PUBLIC PkgConfig::ELFUTILS)
target_include_directories(faultline_core PUBLIC agents)
faultline_embed(native_watching agents/c/watching.h)
