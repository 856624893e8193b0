weft_library(weft_analysis
  SOURCES attribution.cpp cables.cpp collectives.cpp impact.cpp job_flows.cpp traffic_matrix.cpp
    health/counter_watch.cpp health/describe.cpp health/incident_book.cpp health/link_watch.cpp
    health/monitor.cpp health/outages.cpp health/rate_watch.cpp health/route_audit.cpp
    health/silence_watch.cpp health/uplink_audit.cpp
  USES weft_model
  HIDES fmt::fmt)
