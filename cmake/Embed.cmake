# faultline_embed(NAME FILE [TARGET]) puts a file's bytes, followed by a NUL, into the library or TARGET.
# C reaches them through EMBEDDED(NAME) in base/embedded.h. FILE may be a build product.
function(faultline_embed name file)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
  list(APPEND ARGN faultline_core)
  list(GET ARGN 0 target)
  set(source "${PROJECT_BINARY_DIR}/embedded/${target}_${name}.S")
  file(CONFIGURE OUTPUT "${source}" CONTENT [[
  .section .rodata
  .balign 64
  .global embedded_${name}, embedded_${name}_end
embedded_${name}:
  .incbin "${file}"
embedded_${name}_end:
  .byte 0
  .section .note.GNU-stack, "", %progbits
]])
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${file}")
  target_sources(${target} PRIVATE "${source}")
endfunction()
