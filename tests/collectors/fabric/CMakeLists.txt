if(TARGET weft_fabric)
  weft_test(fabric_collector_test USES weft_fabric)
endif()
