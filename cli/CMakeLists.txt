weft_program(weft SOURCES hook.cpp main.cpp USES weft_command_line weft_scheduler weft_wire)
