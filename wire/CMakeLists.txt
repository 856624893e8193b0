set(schema_header ${CMAKE_CURRENT_BINARY_DIR}/generated/batch_generated.h)
add_custom_command(
  OUTPUT ${schema_header}
  COMMAND ${FLATC} --cpp --scoped-enums -o generated ${CMAKE_CURRENT_SOURCE_DIR}/batch.fbs
  DEPENDS batch.fbs)

weft_library(weft_wire
  GENERATED ${schema_header}
  USES weft_model weft_runtime
  HIDES PkgConfig::zstd CURL::libcurl)
target_include_directories(weft_wire SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
set_source_files_properties(sender.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")
