file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
weft_embed(migration_files.cpp weft::storage::migration_files ${CMAKE_CURRENT_SOURCE_DIR}/migrations
  DEPENDS ${migrations})

weft_library(weft_storage
  GENERATED ${CMAKE_CURRENT_BINARY_DIR}/migration_files.cpp
  USES weft_model weft_runtime
  HIDES Boost::json PkgConfig::pqxx PkgConfig::pq)
