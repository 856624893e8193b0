weft_test(node_test SOURCES launches_test.cpp USES weft_node weft_wire)
