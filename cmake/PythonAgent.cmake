# Embeds the Python probe as one text: for each file a line with its name, its text, and a form feed.
file(GLOB_RECURSE python_agent_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/agents/python"
  "${PROJECT_SOURCE_DIR}/agents/python/*.py")
string(ASCII 12 form_feed)
set(python_agent "")
foreach(name IN LISTS python_agent_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "agents/python/${name}")
  file(READ "${PROJECT_SOURCE_DIR}/agents/python/${name}" text)
  string(APPEND python_agent "${name}\n${text}${form_feed}")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/python_agent.txt" CONTENT "@python_agent@" @ONLY)
faultline_embed(python_agent "${PROJECT_BINARY_DIR}/python_agent.txt")
