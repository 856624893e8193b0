if(NOT TARGET weft_simulator)
  return()
endif()

weft_test(sim_test USES weft_simulator weft_formats)
