include(CheckCXXSourceCompiles)

# GCC brings libbacktrace. Without it a call site has a function but no line.
set(CMAKE_REQUIRED_LIBRARIES backtrace)
check_cxx_source_compiles("#include <backtrace.h>
  int main() { return backtrace_create_state(0, 0, 0, 0) == 0; }" WEFT_HAS_LIBBACKTRACE)
unset(CMAKE_REQUIRED_LIBRARIES)

# weft_gpu_agent(TARGET sources...). Like the MPI agent, these need no C++ runtime.
function(weft_gpu_agent name)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  list(TRANSFORM ARGN PREPEND ${here}/)
  add_library(${name} MODULE ${here}/devices.cpp ${here}/ledger.cpp ${here}/sites.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE weft_segment ${CMAKE_DL_LIBS} Threads::Threads)
  target_compile_options(${name} PRIVATE -fno-exceptions -fno-rtti -fvisibility=hidden)
  # NCCL unloads a plugin after its last communicator, and may load it again.
  target_link_options(${name} PRIVATE LINKER:--as-needed LINKER:-z,nodelete
    LINKER:--version-script=${here}/exports.map)
  if(WEFT_HAS_LIBBACKTRACE)
    target_compile_definitions(${name} PRIVATE WEFT_HAS_LIBBACKTRACE)
    target_link_libraries(${name} PRIVATE backtrace)
  endif()
endfunction()

weft_gpu_agent(nccl-profiler-weft nccl/names.cpp nccl/plugin.cpp)
install(TARGETS nccl-profiler-weft LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# FindCUDAToolkit would insist on a compiler and a runtime, neither of which this needs.
set(cuda_roots ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH)
find_path(WEFT_CUDA_INCLUDE cuda.h HINTS ${cuda_roots} PATHS /usr/local/cuda PATH_SUFFIXES include)
find_path(WEFT_CUPTI_INCLUDE cupti.h HINTS ${cuda_roots} PATHS /usr/local/cuda
  PATH_SUFFIXES include extras/CUPTI/include)
find_library(WEFT_CUPTI_LIBRARY cupti HINTS ${cuda_roots} PATHS /usr/local/cuda
  PATH_SUFFIXES lib64 extras/CUPTI/lib64)
option(WEFT_BUILD_CUPTI "Build libweft-cupti.so if the CUDA toolkit is found" ON)
if(NOT (WEFT_BUILD_CUPTI AND WEFT_CUDA_INCLUDE AND WEFT_CUPTI_INCLUDE AND WEFT_CUPTI_LIBRARY))
  message(STATUS "Leaving out libweft-cupti.so: it needs the CUDA toolkit; set CUDA_HOME")
  return()
endif()

# Earlier releases name their records otherwise.
file(STRINGS ${WEFT_CUPTI_INCLUDE}/cupti_version.h version REGEX "define CUPTI_API_VERSION")
string(REGEX MATCH "[0-9]+" version "${version}")
if(version LESS 130000)
  message(STATUS "Leaving out libweft-cupti.so: it needs CUDA 13 or later")
  return()
endif()

add_library(weft_cupti INTERFACE)
target_include_directories(weft_cupti SYSTEM INTERFACE ${WEFT_CUDA_INCLUDE} ${WEFT_CUPTI_INCLUDE})
target_link_libraries(weft_cupti INTERFACE ${WEFT_CUPTI_LIBRARY})
weft_gpu_agent(weft-cupti cupti/injection.cpp cupti/traffic.cpp)
target_link_libraries(weft-cupti PRIVATE weft_cupti)
set_target_properties(weft-cupti PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS weft-cupti LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
