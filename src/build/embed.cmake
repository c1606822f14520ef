file(GLOB shim_sources ${CMAKE_CURRENT_LIST_DIR}/shim/*.c)
embed_program(shim ${shim_sources} ${CMAKE_CURRENT_LIST_DIR}/sight.c)
