# What `make install` and the Debian package hold. The agents and models are inside the program, and the
# program writes its own manual page and completions.
set(generated "${PROJECT_BINARY_DIR}/share")
install(CODE "set(generated [[${generated}]])")
install(CODE [[
  file(MAKE_DIRECTORY "${generated}")
  set(describe "$<TARGET_FILE:faultline>")
  set(there WORKING_DIRECTORY "${generated}" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${describe}" manual COMMAND gzip -9n OUTPUT_FILE "${generated}/faultline.1.gz" ${there})
  execute_process(COMMAND "${describe}" completion bash OUTPUT_FILE "${generated}/faultline" ${there})
  execute_process(COMMAND "${describe}" completion zsh OUTPUT_FILE "${generated}/_faultline" ${there})]])

install(TARGETS faultline)
install(FILES "${generated}/faultline.1.gz" DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES "${generated}/faultline" DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL
  PATTERN .faultline EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN target EXCLUDE)

# Debian's zsh looks in vendor-completions below /usr, and in site-functions below any other prefix.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES [[/usr/?$]] AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL [[${generated}/_faultline]] DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${folder}\")")

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The faultline authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "find where the bugs are from a failing test suite")
set(CPACK_PACKAGE_DESCRIPTION "faultline runs a project's own tests in C, C++, Python, Java, Go, Rust or
JavaScript. It names the change that broke them, the probable bugs and the
values under which they fail, and finds the code that is hard to test.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
include(CPack)
