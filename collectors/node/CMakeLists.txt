weft_library(weft_node USES weft_formats weft_model weft_runtime weft_segment_reader
  HIDES ${CMAKE_DL_LIBS})

weft_program(weft-node SOURCES main.cpp USES weft_node weft_wire weft_command_line)
