guardkit_find_module(criterion libcriterion-dev)
include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE)
link_libraries(guardkit_static)

# An archive, so that a program without Criterion takes only the files that it calls.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
if(support)
  add_library(test_support STATIC ${support})
  target_include_directories(test_support SYSTEM PRIVATE ${criterion_INCLUDE_DIRS})
  link_libraries(test_support)
endif()

if(CMAKE_CROSSCOMPILING_EMULATOR)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "\",\"" emulator)
  add_library(emulated_exec OBJECT emulated/exec.c)
  target_compile_definitions(emulated_exec PRIVATE "EMULATOR=\"${emulator}\"")
  link_libraries(emulated_exec)
endif()

# One Criterion program for each room, from the C files of the folder that mirrors it.
foreach(room IN LISTS GUARDKIT_ROOMS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${room}/*.c)
  if(sources)
    add_executable(test_${room} ${sources})
    target_link_libraries(test_${room} PRIVATE PkgConfig::criterion)
    # One test at a time: under load, the runner of Criterion 2.4 can wait forever for parallel ones.
    add_test(NAME ${room} COMMAND test_${room} --jobs 1)
    # Criterion counts a test as passed although its teardown fails, or LeakSanitizer at its exit.
    set_tests_properties(${room} PROPERTIES FAIL_REGULAR_EXPRESSION
                         "SUMMARY: [A-Za-z]+Sanitizer|Assertion Failed|setup or teardown")
  endif()
endforeach()

# A stand-in for the CUDA driver, which some tests of sharing load by its path.
if(TARGET test_sharing)
  add_library(cuda_stand_in SHARED cuda_stand_in/stand_in.c)
  set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LINK_LIBRARIES ""
                        C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY cuda_stand_in)
  target_compile_definitions(test_sharing PRIVATE CUDA_STAND_IN="$<TARGET_FILE:cuda_stand_in>")
  add_dependencies(test_sharing cuda_stand_in)
endif()

# Each file of threads/ is a plain program, because Criterion's runner crashes under
# ThreadSanitizer: it maps memory at addresses that the sanitizer reserves.
add_custom_target(thread_tests)
guardkit_find_programs(sources threads/*.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(threads_${name} ${source})
  # Keeps assert() alive in these programs.
  target_compile_options(threads_${name} PRIVATE -UNDEBUG)
  add_dependencies(thread_tests threads_${name})
  add_test(NAME threads_${name} COMMAND threads_${name})
  set_tests_properties(threads_${name} PROPERTIES LABELS threads)
endforeach()

# Each file of fuzz/ is a libFuzzer target, whose seeds, if any, are in the folder of its name.
# Other builds only compile it.
set(GUARDKIT_FUZZ_SECONDS 20 CACHE STRING "How long each fuzz target runs")
add_custom_target(fuzz_tests)
guardkit_find_programs(sources fuzz/*.c)
if(NOT GUARDKIT_FUZZ)
  list(FILTER sources EXCLUDE REGEX lua_bytecode)
endif()
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  if(GUARDKIT_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz_tests fuzz_${name})
    file(GLOB seeds CONFIGURE_DEPENDS fuzz/${name})
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
    add_test(NAME fuzz_${name}
             COMMAND fuzz_${name} -max_total_time=${GUARDKIT_FUZZ_SECONDS} corpus/${name} ${seeds})
    set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz)
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_compile_options(fuzz_${name} PRIVATE -UNDEBUG)
endforeach()

# This target has the example JIT in it, and so needs Lua and libtcc.
if(GUARDKIT_FUZZ)
  guardkit_find_module(lua5.4 liblua5.4-dev)
  file(GLOB tracejit CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/jit/*.c)
  set_source_files_properties(${tracejit} PROPERTIES COMPILE_DEFINITIONS main=tracejit_main)
  target_sources(fuzz_lua_bytecode PRIVATE ${tracejit})
  target_link_libraries(fuzz_lua_bytecode PRIVATE PkgConfig::lua5.4 tcc)
endif()
