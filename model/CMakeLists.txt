weft_library(weft_model
  SOURCES counters.cpp guid.cpp hostlist.cpp hosts.cpp job.cpp link_rate.cpp node_report.cpp
    rates.cpp routes.cpp text.cpp time.cpp topology.cpp
  HIDES fmt::fmt)
