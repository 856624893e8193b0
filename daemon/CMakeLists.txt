weft_library(weft_daemon
  USES weft_analysis weft_formats weft_storage weft_web weft_wire
  HIDES tomlplusplus::tomlplusplus)

weft_program(weftd SOURCES main.cpp USES weft_daemon weft_command_line)
