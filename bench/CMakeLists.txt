# bare_loop.py compiles this for itself. Building it here puts it before the linters.
add_library(bare_loop OBJECT bare_loop.c)
target_compile_definitions(bare_loop PRIVATE _GNU_SOURCE)

# Each bench_*.c is a program of its own, which `make bench` runs.
file(GLOB sources CONFIGURE_DEPENDS bench_*.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(${name} PRIVATE guardkit_static)
endforeach()
