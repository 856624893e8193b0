add_library(weft_segment INTERFACE)
target_include_directories(weft_segment INTERFACE ${PROJECT_SOURCE_DIR})

add_subdirectory(reader)
