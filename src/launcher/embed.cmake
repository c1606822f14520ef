file(GLOB launcher_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
embed_program(launcher ${launcher_sources})
