weft_test(analysis_test SOURCES attribution_test.cpp health_test.cpp USES weft_analysis)
