weft_test(mpi_agent_test SOURCES containers_test.cpp USES weft_segment)

# What tests/e2e/test_mpi*.py and tests/bench/mpi.py run under the agent, in build/tests/mpi.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/mpi)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/mpi)
include_directories(${PROJECT_SOURCE_DIR})

add_library(unknown-mpi SHARED unknown_mpi.cpp)
add_executable(weak-probe weak_probe.cpp)
add_custom_target(mpi_test_programs DEPENDS unknown-mpi weak-probe)

foreach(family openmpi mpich)
  if(TARGET weft_${family})
    add_executable(traffic-${family} traffic.cpp traffic_collective.cpp traffic_p2p.cpp)
    target_compile_options(traffic-${family} PRIVATE -O0)
    add_executable(overhead-${family} overhead.cpp)
    add_library(second-tool-${family} MODULE second_tool.cpp)
    foreach(program traffic overhead second-tool)
      target_link_libraries(${program}-${family} PRIVATE weft_${family} Threads::Threads)
      add_dependencies(mpi_test_programs ${program}-${family})
    endforeach()
  endif()
endforeach()
