weft_test(cli_test SOURCES cli_test.cpp USES weft_cli)
