if(TARGET weft_fabric)
  add_executable(weft-bare-loop bare_loop.cpp)
  target_link_libraries(weft-bare-loop PRIVATE weft_fabric)
  set_target_properties(weft-bare-loop PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  weft_sanitize(weft-bare-loop)
endif()

add_subdirectory(accuracy)

if(TARGET weft_simulator)
  add_executable(weft-diagnosis-pass diagnosis_pass.cpp)
  target_link_libraries(weft-diagnosis-pass PRIVATE weft_simulator weft_daemon fmt::fmt)
  target_precompile_headers(weft-diagnosis-pass REUSE_FROM weft_headers)
  set_target_properties(weft-diagnosis-pass PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  weft_sanitize(weft-diagnosis-pass)
endif()

if(TARGET weft_simulator)
  add_subdirectory(history)
endif()

add_executable(weft-registry-peer registry_peer.cpp)
target_link_libraries(weft-registry-peer PRIVATE prometheus-cpp::core fmt::fmt)
set_target_properties(weft-registry-peer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
