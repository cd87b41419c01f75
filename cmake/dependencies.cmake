# Finds the system's libraries. Each that is missing stops the build and names its package.

function(guardkit_require found what package)
  if(NOT found)
    message(FATAL_ERROR "guardkit needs ${what}. On Debian or Ubuntu: sudo apt-get install ${package}")
  endif()
endfunction()

# Defines the target PkgConfig::<module>.
macro(guardkit_find_module module package)
  pkg_check_modules(${module} IMPORTED_TARGET ${module})
  guardkit_require("${${module}_FOUND}" ${module} ${package})
endmacro()

find_package(PkgConfig)
guardkit_require("${PKG_CONFIG_FOUND}" pkg-config pkg-config)
guardkit_find_module(libffi libffi-dev)
guardkit_find_module(libxxhash libxxhash-dev)
guardkit_find_module(jansson libjansson-dev)
find_path(UTHASH_INCLUDE_DIR uthash.h)
guardkit_require("${UTHASH_INCLUDE_DIR}" uthash.h uthash-dev)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
guardkit_require("${DLPACK_INCLUDE_DIR}" dlpack/dlpack.h libdlpack-dev)

# Plain paths and names, not imported targets, so that the installed package can repeat them.
set(GUARDKIT_LIBRARIES
    ${libffi_LINK_LIBRARIES} ${libxxhash_LINK_LIBRARIES} ${jansson_LINK_LIBRARIES} pthread m
    ${CMAKE_DL_LIBS})
include_directories(SYSTEM ${libffi_INCLUDE_DIRS} ${libxxhash_INCLUDE_DIRS} ${jansson_INCLUDE_DIRS}
                    ${UTHASH_INCLUDE_DIR} ${DLPACK_INCLUDE_DIR})

# libbacktrace comes with gcc. Its header is copied out of gcc's own folder, whose other headers
# clang and clang-tidy cannot read.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libbacktrace.a
                OUTPUT_VARIABLE libbacktrace OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(gcc_folder "${libbacktrace}" DIRECTORY)
if(gcc_folder AND EXISTS "${gcc_folder}/include/backtrace.h")
  configure_file(${gcc_folder}/include/backtrace.h libbacktrace/backtrace.h COPYONLY)
  include_directories(SYSTEM ${PROJECT_BINARY_DIR}/libbacktrace)
  add_compile_definitions(GK_HAVE_LIBBACKTRACE)
  list(PREPEND GUARDKIT_LIBRARIES backtrace)
  # It is an archive, whose symbols would be exported by whatever shared object takes them in.
  if(NOT APPLE)
    list(PREPEND GUARDKIT_LIBRARIES -Wl,--exclude-libs,libbacktrace.a)
  endif()
endif()
