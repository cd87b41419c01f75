# A stranger's project, which sees nothing of guardkit but an installed copy.
cmake_minimum_required(VERSION 3.18)
project(guardkit_installed LANGUAGES C CXX)
enable_testing()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
# Warnings in system headers would be hidden.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

find_package(guardkit 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(pc REQUIRED IMPORTED_TARGET guardkit)

# Every header compiles alone, and twice, in both languages.
get_target_property(include_folder guardkit::guardkit INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB headers RELATIVE ${include_folder} ${include_folder}/guardkit/*.h)
add_library(headers OBJECT)
target_link_libraries(headers PRIVATE guardkit::guardkit)
foreach(header IN LISTS headers)
  foreach(source ${header}.c ${header}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n#include <${header}>\n")
    target_sources(headers PRIVATE ${PROJECT_BINARY_DIR}/${source})
  endforeach()
endforeach()

function(add_consumer name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

configure_file(consumer.c consumer.cpp COPYONLY)
add_consumer(links_shared consumer.c guardkit::guardkit)
add_consumer(links_from_cxx ${PROJECT_BINARY_DIR}/consumer.cpp guardkit::guardkit)
add_consumer(links_by_pkg_config consumer.c PkgConfig::pc)

# The headers, the library and both packages have one version.
add_test(NAME has_the_version_of_its_packages COMMAND links_shared)
set_tests_properties(has_the_version_of_its_packages PROPERTIES
                     PASS_REGULAR_EXPRESSION "^${guardkit_VERSION}\n$")
if(NOT pc_VERSION STREQUAL guardkit_VERSION)
  message(FATAL_ERROR "pkg-config has version ${pc_VERSION}, and CMake ${guardkit_VERSION}.")
endif()

# Taking the whole archive shows that each package names every library that it needs.
set(whole_archive -Wl,--whole-archive $<TARGET_FILE:guardkit::static> -Wl,--no-whole-archive)
add_consumer(links_static consumer.c ${whole_archive} guardkit::static)
add_consumer(links_static_by_pkg_config consumer.c ${whole_archive} ${pc_STATIC_LDFLAGS})
target_include_directories(links_static_by_pkg_config PRIVATE ${pc_STATIC_INCLUDE_DIRS})

# A plugin shows none of the static library's symbols, so two with different versions cannot clash.
function(add_plugin name)
  add_library(${name} MODULE consumer.c)
  target_link_libraries(${name} PRIVATE ${whole_archive} ${ARGN})
  target_include_directories(${name} PRIVATE ${include_folder})
  add_test(NAME ${name}_exports_only_its_own
           COMMAND ${CMAKE_NM} --dynamic --defined-only $<TARGET_FILE:${name}>)
  set_tests_properties(${name}_exports_only_its_own PROPERTIES
                       PASS_REGULAR_EXPRESSION "^[0-9a-f]+ T main\n$")
endfunction()

add_plugin(plugin guardkit::static)
set(static_dependencies ${pc_STATIC_LDFLAGS})
list(REMOVE_ITEM static_dependencies -lguardkit)
add_plugin(plugin_by_pkg_config ${static_dependencies})

add_test(NAME exports_just_the_public_api
         COMMAND ${PROJECT_SOURCE_DIR}/check-symbols.sh ${include_folder}
                 $<TARGET_FILE:guardkit::guardkit> $<TARGET_FILE:guardkit::static>)
