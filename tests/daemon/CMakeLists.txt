weft_test(daemon_test ONE_PROCESS SOURCES history_test.cpp live_state_test.cpp USES weft_daemon)
