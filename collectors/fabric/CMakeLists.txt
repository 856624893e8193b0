pkg_check_modules(ibmad IMPORTED_TARGET libibmad libibumad)
find_path(OPENSM_INCLUDE_DIR iba/ib_types.h PATH_SUFFIXES infiniband)
if(NOT ibmad_FOUND OR NOT OPENSM_INCLUDE_DIR)
  message(STATUS "weft-collector is left out: it needs libibumad-dev, libibmad-dev and libopensm-dev")
  return()
endif()

weft_library(weft_fabric
  SOURCES attributes.cpp chart.cpp collector.cpp counter_sets.cpp discovery.cpp engine.cpp
    keyring.cpp last_reading.cpp local_port.cpp manager_watch.cpp mapper.cpp once.cpp packet.cpp
    patrol.cpp roster.cpp survey.cpp sweeper.cpp table_keeper.cpp table_reader.cpp totals.cpp
    umad_transport.cpp
  USES weft_model weft_runtime
  HIDES weft_formats PkgConfig::ibmad)
target_include_directories(weft_fabric SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})

weft_program(weft-collector SOURCES main.cpp outbox.cpp USES weft_fabric weft_wire weft_command_line)
