if(TARGET weft_fabric)
  add_executable(weft-bare-loop bare_loop.cpp)
  target_link_libraries(weft-bare-loop PRIVATE weft_fabric)
  set_target_properties(weft-bare-loop PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  weft_sanitize(weft-bare-loop)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/recorded_diagnosis.h)
  add_subdirectory(accuracy)
endif()
