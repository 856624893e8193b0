weft_test(analysis_test SOURCES attribution_test.cpp USES weft_analysis)
