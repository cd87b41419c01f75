# Each folder of native/ is one extension module, guardkit._NAME, over the public API alone.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
guardkit_require("${Python_Development.Module_FOUND}" Python.h
                 python3.${Python_VERSION_MINOR}-dev)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/native native/*)
foreach(name IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS native/${name}/*.c)
  Python_add_library(_${name} MODULE WITH_SOABI ${sources})
  target_link_libraries(_${name} PRIVATE guardkit_static)
  target_link_options(_${name} PRIVATE LINKER:--exclude-libs,ALL)
  if(SKBUILD)
    install(TARGETS _${name} DESTINATION guardkit COMPONENT python)
  elseif(GUARDKIT_SANITIZE)
    # This one only loads with the sanitizer's runtime, so it gets its own copy of the package.
    set_target_properties(_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/guardkit)
  else()
    # A development build is imported from the checkout.
    set_target_properties(_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/guardkit)
  endif()
endforeach()
if(GUARDKIT_SANITIZE)
  file(COPY guardkit DESTINATION . PATTERN *.so EXCLUDE)
endif()
