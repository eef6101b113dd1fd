# The style and script of the HTML page. The script's files share one scope, in this order.
set(page_scripts dom colours model syntax source overview details bugs rules lists testability training address main)
list(TRANSFORM page_scripts REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/report/page/\\1.js")
set(page_styles theme layout panels source)
list(TRANSFORM page_styles REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/report/page/\\1.css")

foreach(kind IN ITEMS script style)
  set(joined "${PROJECT_BINARY_DIR}/embedded/page_${kind}")
  add_custom_command(OUTPUT "${joined}" DEPENDS ${page_${kind}s} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E cat ${page_${kind}s} > "${joined}")
  faultline_embed(page_${kind} "${joined}")
endforeach()
