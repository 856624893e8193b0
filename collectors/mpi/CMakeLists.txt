if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(STATUS "Leaving out the MPI agent: it has no shim for ${CMAKE_SYSTEM_PROCESSOR}")
  return()
endif()
enable_language(ASM)

# These run inside users' programs, which may bring another C++ runtime or none: they need only libc.
function(weft_agent_library name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE weft_segment ${CMAKE_DL_LIBS} Threads::Threads)
  target_compile_options(${name} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti -fvisibility=hidden>)
  target_link_options(${name} PRIVATE LINKER:--as-needed LINKER:-z,defs
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endfunction()

weft_agent_library(weft-mpi shim/bind.cpp shim/call_sites.cpp shim/jumps.S shim/symbols.cpp
  shim/withdraw.cpp)
# The shim counts its own symbols by the older hash table, and changes them on pages without code.
target_link_options(weft-mpi PRIVATE LINKER:--hash-style=both LINKER:-z,separate-code)
install(TARGETS weft-mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# The back end for one family, and weft_FAMILY for programs that link to that MPI.
function(weft_mpi_backend family title module package)
  pkg_check_modules(${family} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${family}_FOUND)
    message(STATUS "Leaving out the agent for ${title}: pkg-config finds no ${module}; "
      "install ${package} or set PKG_CONFIG_PATH")
    return()
  endif()
  set(c_interface_only OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  add_library(weft_${family} INTERFACE)
  target_link_libraries(weft_${family} INTERFACE PkgConfig::${family})
  target_compile_definitions(weft_${family} INTERFACE ${c_interface_only})

  set(backend weft-mpi-${family})
  file(GLOB sources CONFIGURE_DEPENDS backend/*.cpp)
  weft_agent_library(${backend} ${sources})
  # One translation unit builds in a third of the time, and inlines across the files.
  set_target_properties(${backend} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${backend} SYSTEM PRIVATE ${${family}_INCLUDE_DIRS})
  target_compile_definitions(${backend} PRIVATE ${c_interface_only})
  # Adding to a count and its bytes as a vector takes three times the instructions.
  target_compile_options(${backend} PRIVATE -fno-tree-slp-vectorize)
  set_target_properties(${backend} PROPERTIES PREFIX "" OUTPUT_NAME mpi-${family}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft)
  add_dependencies(weft-mpi ${backend})
  install(TARGETS ${backend} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/weft)
endfunction()

weft_mpi_backend(openmpi "Open MPI" ompi-c libopenmpi-dev)
weft_mpi_backend(mpich MPICH mpich libmpich-dev)

if(TARGET weft_openmpi)
  add_subdirectory(${PROJECT_SOURCE_DIR}/demo/halo ${PROJECT_BINARY_DIR}/demo/halo)
endif()
