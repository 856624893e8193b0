weft_library(weft_daemon
  SOURCES child_process.cpp committer.cpp daemon.cpp fabric_queries.cpp fabric_tracker.cpp
    health_queries.cpp health_watch.cpp ingest.cpp job_queries.cpp labels.cpp live_state.cpp
    maintenance.cpp private_postgres.cpp replay.cpp settings.cpp token_files.cpp
  USES weft_analysis weft_formats weft_storage weft_web weft_wire
  HIDES tomlplusplus::tomlplusplus)

weft_program(weftd SOURCES main.cpp USES weft_daemon weft_command_line)
