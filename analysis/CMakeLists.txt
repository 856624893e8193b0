weft_library(weft_analysis
  SOURCES attribution.cpp collectives.cpp job_flows.cpp traffic_matrix.cpp
  USES weft_model)
