file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
weft_embed(migration_files.cpp weft::storage::migration_files ${CMAKE_CURRENT_SOURCE_DIR}/migrations
  DEPENDS ${migrations})

weft_library(weft_storage
  SOURCES batch_writer.cpp counter_block.cpp counter_store.cpp database.cpp event_store.cpp
    fabric_store.cpp job_store.cpp label_store.cpp migrations.cpp report_codec.cpp report_store.cpp
    sql.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/migration_files.cpp
  USES weft_model weft_runtime
  HIDES Boost::json PkgConfig::pqxx)
