add_executable(weft-demo-halo halo.cpp)
target_link_libraries(weft-demo-halo PRIVATE weft_openmpi)
