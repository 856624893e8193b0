weft_test(properties_test USES weft_analysis weft_cli)
