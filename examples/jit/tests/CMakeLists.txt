# Each script runs under plain Lua and under tracejit. All but the slow ones also run under valgrind.
find_program(LUA lua5.4 REQUIRED)
find_program(VALGRIND valgrind REQUIRED)
set(compare sh ${CMAKE_CURRENT_SOURCE_DIR}/compare.sh ${LUA})

file(GLOB scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.lua)
foreach(script IN LISTS scripts)
  add_test(NAME ${script} COMMAND ${compare} ${script} $<TARGET_FILE:tracejit>
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  if(NOT script MATCHES "^(random_programs|operators|stack_overflow)")
    add_test(NAME valgrind_${script}
             COMMAND ${compare} ${script} ${VALGRIND} --quiet --error-exitcode=99 --leak-check=full
                     --smc-check=all-non-file $<TARGET_FILE:tracejit>
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
endforeach()
