pkg_check_modules(ibmad IMPORTED_TARGET libibmad libibumad)
find_path(OPENSM_INCLUDE_DIR iba/ib_types.h PATH_SUFFIXES infiniband)
if(NOT ibmad_FOUND OR NOT OPENSM_INCLUDE_DIR)
  message(STATUS "Leaving out weft-collector: it needs libibumad-dev, libibmad-dev and libopensm-dev")
  return()
endif()

weft_library(weft_fabric
  EXCEPT outbox.cpp
  USES weft_model weft_runtime
  HIDES weft_formats PkgConfig::ibmad)
target_include_directories(weft_fabric SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})

weft_program(weft-collector SOURCES main.cpp outbox.cpp USES weft_fabric weft_wire weft_command_line)
