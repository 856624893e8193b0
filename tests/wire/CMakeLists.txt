weft_test(wire_test USES weft_wire)
