if(NOT TARGET weft_fabric)
  return()
endif()
find_package(SQLite3 REQUIRED)

file(GLOB targets CONFIGURE_DEPENDS target.cpp *_targets.cpp)
set(libraries weft_fabric weft_formats weft_segment_reader weft_wire SQLite::SQLite3)

if(NOT WEFT_FUZZ)
  # Nothing here calls libfuzzer.cpp, but it is compiled and linted so.
  weft_test(fuzz_replay_test SOURCES ${targets} libfuzzer.cpp replay_test.cpp
    USES ${libraries} weft_cli weft_node weft_storage)
  return()
endif()

# Of three large libraries only the parsers are built, which halves the time.
find_package(ZLIB REQUIRED)
set(parsers
  cli/import_files.cpp cli/json.cpp cli/terminal.cpp cli/unpacked_file.cpp
  collectors/node/gpu/segment_reader.cpp collectors/node/mapped_segment.cpp
  storage/column.cpp storage/counter_block.cpp storage/port_block.cpp storage/report_codec.cpp
  storage/rollup_block.cpp storage/share_codec.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
weft_program(weft-fuzz SOURCES ${targets} libfuzzer.cpp ${parsers}
  USES ${libraries} Boost::json OpenSSL::Crypto PkgConfig::zstd ZLIB::ZLIB)
target_link_options(weft-fuzz PRIVATE -fsanitize=fuzzer)
