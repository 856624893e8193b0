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
    if(WEFT_SANITIZE STREQUAL thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      # Asio puts fences, which ThreadSanitizer ignores, around work that its mutexes order anyway.
      target_compile_options(${target} PRIVATE -Wno-tsan)
    endif()
  endif()
endfunction()

# Parsing the standard library takes half of a file's compile time, so it is done once.
function(weft_precompile name)
  set(stub ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${stub} CONTENT "")
  add_library(${name} OBJECT ${stub})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  file(STRINGS ${PROJECT_SOURCE_DIR}/cmake/precompiled.txt headers)
  target_precompile_headers(${name} PRIVATE ${headers} ${ARGN})
  weft_sanitize(${name})
endfunction()

# The .cpp files in and below the current folder, but for main.cpp.
function(weft_folder_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# weft_library(NAME [EXCEPT files] [GENERATED files] [USES public dependencies] [HIDES private ones])
# is made of the current folder's sources.
function(weft_library name)
  cmake_parse_arguments(ARG "" "" "EXCEPT;GENERATED;USES;HIDES" ${ARGN})
  weft_folder_sources(sources)
  list(TRANSFORM ARG_EXCEPT PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(REMOVE_ITEM sources ${ARG_EXCEPT})
  add_library(${name} STATIC ${sources} ${ARG_GENERATED})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_HIDES} fmt::fmt)
  target_precompile_headers(${name} REUSE_FROM weft_headers)
  weft_sanitize(${name})
endfunction()

# weft_program(NAME SOURCES ... USES ...)
function(weft_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_USES})
  target_precompile_headers(${name} REUSE_FROM weft_headers)
  weft_sanitize(${name})
  install(TARGETS ${name})
endfunction()

# weft_test(NAME [ONE_PROCESS] USES ...): the current folder's sources as a GoogleTest program in
# build/tests, registered with CTest. ONE_PROCESS is for tests that share something slow to start.
function(weft_test name)
  cmake_parse_arguments(ARG "ONE_PROCESS" "" "SOURCES;USES" ${ARGN})
  if(NOT ARG_SOURCES)
    weft_folder_sources(ARG_SOURCES)
  endif()
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_USES} fmt::fmt GTest::gmock_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -O0)
  target_precompile_headers(${name} REUSE_FROM weft_test_headers)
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
