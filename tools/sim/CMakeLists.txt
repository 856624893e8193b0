find_path(UMAD_INCLUDE_DIR infiniband/umad.h)
if(NOT UMAD_INCLUDE_DIR)
  message(STATUS "Leaving out weft-sim: it needs libibumad-dev")
  return()
endif()

set(stand_in_sources client_port.cpp umad_stand_in.cpp)
set(program_sources command.cpp connection.cpp control.cpp job_reporter.cpp record.cpp server.cpp
  simulation.cpp)

weft_library(weft_simulator
  EXCEPT ${program_sources} ${stand_in_sources}
  USES weft_model weft_runtime
  HIDES weft_formats tomlplusplus::tomlplusplus)
target_include_directories(weft_simulator SYSTEM PUBLIC ${UMAD_INCLUDE_DIR})

# In a folder of its own when installed, because nothing may link to it.
add_library(weft-sim-umad MODULE ${stand_in_sources})
target_include_directories(weft-sim-umad PRIVATE ${PROJECT_SOURCE_DIR} ${UMAD_INCLUDE_DIR})
target_compile_options(weft-sim-umad PRIVATE -fno-exceptions)
# Its calls to itself must not end up in the program that it is loaded into.
target_link_options(weft-sim-umad PRIVATE LINKER:-Bsymbolic-functions)
install(TARGETS weft-sim-umad DESTINATION ${CMAKE_INSTALL_LIBDIR}/weft)
file(RELATIVE_PATH stand_in_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/weft)

weft_program(weft-sim
  SOURCES main.cpp ${program_sources}
  USES weft_simulator weft_formats weft_wire weft_command_line)
add_dependencies(weft-sim weft-sim-umad)
set_source_files_properties(simulation.cpp PROPERTIES COMPILE_DEFINITIONS
  "WEFT_STAND_IN=\"libweft-sim-umad.so\";WEFT_INSTALLED_STAND_IN_FOLDER=\"${stand_in_folder}\"")
