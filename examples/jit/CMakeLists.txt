cmake_minimum_required(VERSION 3.18)
project(tracejit LANGUAGES C)

find_package(guardkit REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.4)
find_library(TCC_LIBRARY tcc REQUIRED)

add_executable(tracejit main.c host.c bytecode.c trace.c values.c backend.c)
target_compile_options(tracejit PRIVATE -Wall -Wextra)
target_link_libraries(tracejit PRIVATE guardkit::guardkit PkgConfig::lua ${TCC_LIBRARY} m dl pthread)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
