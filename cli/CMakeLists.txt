weft_library(weft_cli
  USES weft_formats weft_wire
  HIDES weft_scheduler Boost::json)

weft_program(weft SOURCES main.cpp USES weft_cli weft_command_line)
