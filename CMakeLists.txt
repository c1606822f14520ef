cmake_minimum_required(VERSION 3.20)
project(whyslower VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE -O2)
# Nothing reads errno after a maths call, and without it the judge takes several roots at once.
set_source_files_properties(src/stats/sequence.c PROPERTIES COMPILE_OPTIONS -fno-math-errno)
set(CMAKE_C_FLAGS_DEBUG "-Og -g1")

option(WHYSLOWER_WERROR "Treat warnings as errors" OFF)
option(WHYSLOWER_SANITIZE "Build with ASan and UBSan" OFF)
option(WHYSLOWER_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)

add_compile_definitions(_GNU_SOURCE WHYSLOWER_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wvla -Wundef -Wno-missing-field-initializers
                    $<$<BOOL:${WHYSLOWER_WERROR}>:-Werror>)

include(cmake/Libraries.cmake)
include(cmake/Embed.cmake)

# Everything but main(), so that tests link the same code as the product.
file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(launcher/[^/]*|cli/main\\.c)$")
add_library(core STATIC ${core_sources})
target_include_directories(core PUBLIC src)
target_link_libraries(core PUBLIC libraries)
if(WHYSLOWER_SANITIZE OR WHYSLOWER_FUZZ)
  target_compile_options(core PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all
                         $<$<BOOL:${WHYSLOWER_FUZZ}>:-fsanitize=fuzzer-no-link>)
  target_link_options(core PUBLIC -fsanitize=address,undefined)
endif()

# A folder's embed.cmake lists the programs and data that it carries inside the executable.
file(GLOB embed_lists CONFIGURE_DEPENDS src/*/embed.cmake)
foreach(list ${embed_lists})
  include(${list})
endforeach()

add_executable(whyslower src/cli/main.c)
target_link_libraries(whyslower PRIVATE core)

enable_testing()
add_subdirectory(tests)
include(cmake/Install.cmake)
