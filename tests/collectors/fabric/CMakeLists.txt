if(TARGET weft_fabric)
  weft_test(fabric_collector_test SOURCES engine_test.cpp reading_test.cpp USES weft_fabric)
endif()
