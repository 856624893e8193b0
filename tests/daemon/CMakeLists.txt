weft_test(daemon_test ONE_PROCESS USES weft_daemon)
