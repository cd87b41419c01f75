# Each C file is a program over the public API alone, and is run as a test.
guardkit_find_programs(sources *.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE guardkit_static)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()
