# faultline_embed(NAME FILE) puts a file's bytes, followed by a NUL, into the program.
# C reaches them through EMBEDDED(NAME) in base/embedded.h. FILE may be a build product.
function(faultline_embed name file)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set(source "${PROJECT_BINARY_DIR}/embedded/${name}.S")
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
  target_sources(faultline_core PRIVATE "${source}")
endfunction()
