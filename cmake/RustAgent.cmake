# The probe for Rust, as an archive for rustc to bundle. Like the C probe, it has flags of its own.
set(rust_agent "${PROJECT_SOURCE_DIR}/agents/rust")
add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/rust_probe.a"
  COMMAND ${CMAKE_C_COMPILER} -std=gnu17 -D_GNU_SOURCE -O2 -Wall -Wextra $<$<BOOL:${FAULTLINE_TESTS}>:-Werror>
    -fPIC -fasynchronous-unwind-tables -c -o rust_probe.o "${rust_agent}/probe.c"
  COMMAND ${CMAKE_AR} rcsD rust_probe.a rust_probe.o
  DEPENDS agents/rust/probe.c agents/rust/trace.h
  COMMAND_EXPAND_LISTS VERBATIM)

faultline_embed(rust_probe "${PROJECT_BINARY_DIR}/rust_probe.a")
faultline_embed(rust_thread_name agents/rust/thread_name.rs)
faultline_embed(rust_tools agents/rust/tools.sh)
