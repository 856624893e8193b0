if(NOT TARGET weft_simulator)
  return()
endif()

weft_folder_sources(sources)
add_executable(weft-accuracy main.cpp ${sources})
target_link_libraries(weft-accuracy PRIVATE weft_simulator weft_daemon weft_command_line
  Boost::json fmt::fmt)
target_precompile_headers(weft-accuracy REUSE_FROM weft_headers)
set_target_properties(weft-accuracy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
weft_sanitize(weft-accuracy)
