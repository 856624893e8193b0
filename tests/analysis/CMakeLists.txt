weft_test(analysis_test USES weft_analysis)
