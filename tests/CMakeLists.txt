find_package(GTest REQUIRED)
include(GoogleTest)

foreach(folder model runtime analysis formats wire storage web daemon collectors/fabric
    collectors/mpi collectors/node collectors/scheduler cli tools/sim bench)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
