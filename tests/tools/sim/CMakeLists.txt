if(NOT TARGET weft_simulator)
  return()
endif()

weft_test(sim_test SOURCES fabric_test.cpp traffic_test.cpp USES weft_simulator weft_formats)
