weft_test(wire_test SOURCES wire_test.cpp USES weft_wire)
