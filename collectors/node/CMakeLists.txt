weft_library(weft_node
  SOURCES launches.cpp mapped_segment.cpp rank_server.cpp rank_socket.cpp segment_reader.cpp
  USES weft_model weft_runtime weft_segment)

weft_program(weft-node SOURCES main.cpp USES weft_node weft_wire weft_command_line)
