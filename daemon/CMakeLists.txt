find_package(Snappy REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

weft_library(weft_daemon
  USES weft_analysis weft_formats weft_storage weft_web weft_wire
  HIDES Snappy::snappy)
target_include_directories(weft_daemon SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

weft_program(weftd SOURCES main.cpp USES weft_daemon weft_command_line)

# Batches are large and pass from thread to thread, which the C library's allocator handles slowly.
pkg_check_modules(jemalloc IMPORTED_TARGET jemalloc)
if(jemalloc_FOUND AND NOT WEFT_SANITIZE)
  target_link_libraries(weftd PRIVATE PkgConfig::jemalloc)
endif()
