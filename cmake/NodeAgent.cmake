# Embeds each file of the probe for Node.js as node_NAME; src/runners/node/agent.c lists them.
file(GLOB node_agent_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/agents/node/[a-z]*")
foreach(file IN LISTS node_agent_files)
  cmake_path(GET file STEM name)
  faultline_embed(node_${name} "${file}")
endforeach()
