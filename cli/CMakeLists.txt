find_package(ZLIB REQUIRED)

weft_library(weft_cli
  USES weft_formats weft_wire
  HIDES weft_analysis weft_munge weft_node weft_scheduler weft_segment_reader Boost::json
    OpenSSL::Crypto PkgConfig::zstd ZLIB::ZLIB)

file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(gpu_selftest.cpp PROPERTIES COMPILE_DEFINITIONS
  "WEFT_INSTALLED_LIBRARY_FOLDER=\"${library_folder}\"")

weft_program(weft SOURCES main.cpp USES weft_cli weft_command_line)

if(NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  set(completions ${share}/bash-completion/completions)
  add_custom_command(TARGET weft POST_BUILD
    COMMAND weft manual ${share}/man/man1
    COMMAND ${CMAKE_COMMAND} -E make_directory ${completions}
    COMMAND weft completion > ${completions}/weft)
  install(DIRECTORY ${share}/man ${share}/bash-completion TYPE DATA)
endif()
