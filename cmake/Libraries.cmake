# The `libraries` target: everything that whyslower links.
find_package(PkgConfig REQUIRED)
pkg_check_modules(PACKAGES REQUIRED IMPORTED_TARGET
                  glib-2.0>=2.68 gsl json-c yajl libdw libelf capstone sqlite3 libarchive zlib)

add_library(libraries INTERFACE)
target_link_libraries(libraries INTERFACE PkgConfig::PACKAGES m)
target_link_options(libraries INTERFACE LINKER:--as-needed)

# These come without a pkg-config file.
foreach(name csv Zydis iberty)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  target_link_libraries(libraries INTERFACE ${${name}_LIBRARY})
endforeach()
