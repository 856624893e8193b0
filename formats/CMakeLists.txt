find_package(SQLite3 REQUIRED)

weft_library(weft_formats USES weft_model HIDES Boost::json SQLite::SQLite3)
