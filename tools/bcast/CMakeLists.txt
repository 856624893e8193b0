# The plans need no MPI, and are tested without one.
add_library(weft_bcast_plans STATIC plan.cpp)
target_link_libraries(weft_bcast_plans PUBLIC weft_model)
weft_sanitize(weft_bcast_plans)

set(WEFT_BCAST_MPI openmpi CACHE STRING "The MPI family that weft-bcast links to: openmpi or mpich")
if(NOT TARGET weft_${WEFT_BCAST_MPI})
  message(STATUS "Leaving out weft-bcast: it needs ${WEFT_BCAST_MPI}, or another WEFT_BCAST_MPI")
  return()
endif()

weft_program(weft-bcast
  SOURCES main.cpp broadcaster.cpp sweep.cpp
  USES weft_bcast_plans weft_formats weft_command_line weft_${WEFT_BCAST_MPI})

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
endif()
if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
  target_sources(weft-bcast PRIVATE cuda_gpu.cpp)
  target_include_directories(weft-bcast SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(weft-bcast PRIVATE CUDA::cudart_static ${NCCL_LIBRARY})
else()
  message(STATUS "Leaving out weft-bcast's --gpu: it needs the CUDA toolkit and NCCL")
  target_sources(weft-bcast PRIVATE no_gpu.cpp)
endif()
