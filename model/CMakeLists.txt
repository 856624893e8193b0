weft_library(weft_model
  SOURCES counters.cpp event.cpp fabric_view.cpp guid.cpp hostlist.cpp hosts.cpp job.cpp
    job_history.cpp job_profile.cpp link_rate.cpp naming.cpp node_report.cpp rates.cpp routes.cpp
    series.cpp structure.cpp text.cpp time.cpp topology.cpp
  HIDES fmt::fmt)
