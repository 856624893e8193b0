weft_test(cli_test USES weft_cli)
