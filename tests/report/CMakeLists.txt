# The report is pure analysis. The simulator only saves these tests from making up its input.
if(TARGET weft_simulator)
  weft_test(report_test USES weft_analysis weft_simulator)
endif()
