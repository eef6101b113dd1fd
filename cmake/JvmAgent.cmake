# Builds the JVM probe, a jar for Java 8 and later with ASM shaded into it, and embeds it in the program.
# Maven does the download, so the user's mirror and proxy apply. Offline: put the jars in JAR_CACHE.
find_package(Java 11 REQUIRED COMPONENTS Development)
set(JAR_CACHE "${PROJECT_SOURCE_DIR}/build/jars" CACHE PATH "Jars downloaded from Maven")

function(asm_jar name sha256 out_path)
  set(version 9.11.1)
  set(jar "${JAR_CACHE}/${name}-${version}.jar")
  if(NOT EXISTS "${jar}")
    find_program(MAVEN mvn REQUIRED)
    file(MAKE_DIRECTORY "${JAR_CACHE}")
    execute_process(
      COMMAND "${MAVEN}" --quiet --batch-mode dependency:copy
              "-Dartifact=org.ow2.asm:${name}:${version}" "-DoutputDirectory=${JAR_CACHE}"
      WORKING_DIRECTORY "${JAR_CACHE}" COMMAND_ERROR_IS_FATAL ANY)
  endif()
  file(SHA256 "${jar}" found)
  if(NOT found STREQUAL sha256)
    message(FATAL_ERROR "${jar} has the SHA-256 ${found}, not ${sha256}; delete it and build again")
  endif()
  set(${out_path} "${jar}" PARENT_SCOPE)
endfunction()

function(build_jvm_agent)
  asm_jar(asm ae4e6e10d59d0a1500317764b21881ad883f8550e33c66e6142f7032c6fb566c asm)
  asm_jar(asm-commons 6a5095ec53726156a78b2cd2efd45bc4e877754eca7c234f61224a53d6bfa661 commons)
  file(GLOB sources CONFIGURE_DEPENDS agents/jvm/faultline/agent/*.java)
  set(shade "${PROJECT_SOURCE_DIR}/agents/jvm/tools/Shade.java")
  set(folder "${PROJECT_BINARY_DIR}/jvm")
  set(jar "${folder}/faultline-agent.jar")
  set(quick -XX:TieredStopAtLevel=1)
  set(javac "${Java_JAVAC_EXECUTABLE}" -J${quick} -Xlint:all,-options)
  if(CMAKE_COMPILE_WARNING_AS_ERROR)
    list(APPEND javac -Werror)
  endif()
  add_custom_command(OUTPUT "${jar}"
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${folder}"
    COMMAND ${javac} --release 8 -cp "${asm}" -d "${folder}/agent" ${sources}
    COMMAND ${javac} -cp "${asm}:${commons}" -d "${folder}/tools" "${shade}"
    COMMAND "${Java_JAVA_EXECUTABLE}" ${quick} -cp "${folder}/tools:${asm}:${commons}"
            Shade "${jar}" "${folder}/agent" "${asm}"
    DEPENDS ${sources} "${shade}" COMMENT "Building the JVM agent" VERBATIM)
  faultline_embed(jvm_agent "${jar}")
  faultline_embed(gradle_script agents/jvm/faultline.gradle)
endfunction()

build_jvm_agent()
