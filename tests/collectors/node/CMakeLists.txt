weft_test(node_test USES weft_node weft_wire)
