# The static and the shared library.
include(GNUInstallDirs)

set(GUARDKIT_ROOMS base tensors sources guards tracing dispatch reports)
if(GUARDKIT_SHARING)
  list(APPEND GUARDKIT_ROOMS sharing)
endif()
list(TRANSFORM GUARDKIT_ROOMS APPEND "/*.c" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})

# Only sharing may call more than POSIX has. Native stacks need dladdr(), which glibc alone hides.
foreach(source IN LISTS library_sources)
  if(source MATCHES "^sharing/|^base/native_stack")
    set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
  else()
    set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS _POSIX_C_SOURCE=200809L)
  endif()
endforeach()

function(guardkit_add_library name type export_name)
  add_library(${name} ${type} ${library_sources})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME guardkit EXPORT_NAME ${export_name})
  target_include_directories(${name} PRIVATE include .
                             INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_options(${name} PRIVATE -Werror=implicit-function-declaration)
  if(GUARDKIT_SANITIZE)
    # Turns assert() on, and with it the verifier of plans.
    target_compile_options(${name} PRIVATE -UNDEBUG)
  endif()
  target_link_libraries(${name} PRIVATE ${GUARDKIT_LIBRARIES})
  set(guardkit_targets ${guardkit_targets} ${name} PARENT_SCOPE)
endfunction()

# All of its symbols are hidden, so a plugin that links it exports none of them.
guardkit_add_library(guardkit_static STATIC static)
target_compile_definitions(guardkit_static PRIVATE GK_API=)

if(GUARDKIT_SHARED_LIBRARY)
  guardkit_add_library(guardkit_shared SHARED guardkit)
  set_target_properties(guardkit_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                                   SOVERSION ${PROJECT_VERSION_MAJOR})
endif()

# Sets `result` to the C files that match `pattern`, but for those that need sharing if it is off.
function(guardkit_find_programs result pattern)
  file(GLOB found CONFIGURE_DEPENDS ${pattern})
  foreach(source IN LISTS found)
    file(STRINGS ${source} uses REGEX "gk_(sharing|message|replicate)|\"(tests/)?sharing/")
    if(uses AND NOT GUARDKIT_SHARING)
      list(REMOVE_ITEM found ${source})
    endif()
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()
