# One function for each kind of target. A folder's USES list is its whole allowance: code that
# reaches for another folder does not link.

include(GNUInstallDirs)

# Preloaded libraries do not call this: they run inside programs that carry no sanitizer runtime.
function(weft_sanitize target)
  if(WEFT_SANITIZE)
    # Optimising instrumented code takes longer than the tests would gain.
    target_compile_options(${target} PRIVATE
      -O0 -fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${WEFT_SANITIZE})
  endif()
endfunction()

# weft_library(NAME SOURCES ... [USES public dependencies] [HIDES private dependencies])
function(weft_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;HIDES" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_HIDES})
  weft_sanitize(${name})
endfunction()

# weft_program(NAME SOURCES ... USES ...)
function(weft_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_USES})
  weft_sanitize(${name})
  install(TARGETS ${name})
endfunction()

# weft_test(NAME [ONE_PROCESS] SOURCES ... USES ...): a GoogleTest program in build/tests, registered
# with CTest. ONE_PROCESS is for tests that share something slow to start.
function(weft_test name)
  cmake_parse_arguments(ARG "ONE_PROCESS" "" "SOURCES;USES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_USES} GTest::gmock_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  weft_sanitize(${name})
  # Tests start at the top of the source tree, so fixtures have short relative paths.
  if(ARG_ONE_PROCESS)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  else()
    gtest_discover_tests(${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST)
  endif()
endfunction()

# weft_embed(OUTPUT FUNCTION DIRECTORY DEPENDS ...): writes a source file that defines FUNCTION, which
# returns the files under DIRECTORY as runtime/embedded_file.h describes.
function(weft_embed output function directory)
  cmake_parse_arguments(ARG "" "" "DEPENDS" ${ARGN})
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} -DDIRECTORY=${directory}
      -P ${script}
    DEPENDS ${script} ${ARG_DEPENDS}
    VERBATIM)
endfunction()
