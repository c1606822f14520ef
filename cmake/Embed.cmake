# whyslower is one file: its helper programs and page assets travel inside it, so it works from
# any prefix and can send them to another machine. C code reaches them through base/embedded.h.

function(embed_file name path)
  set(source ${CMAKE_BINARY_DIR}/embedded/${name}.c)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.c.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${path})
  target_sources(core PRIVATE ${source})
endfunction()

# A static, libc-only program, built without sanitizers from the sources that follow the name.
function(embed_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_options(${name} PRIVATE -static -s)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/embedded)
  add_dependencies(core ${name})
  embed_file(${name} ${CMAKE_BINARY_DIR}/embedded/${name})
endfunction()
