weft_library(weft_cli
  SOURCES api.cpp cables.cpp check.cpp diff.cpp differences.cpp events.cpp export.cpp health.cpp
    hook.cpp hostlist.cpp impact.cpp import.cpp import_files.cpp inventory.cpp json.cpp label.cpp
    lookup.cpp route.cpp route_census.cpp slurm_topology.cpp terminal.cpp times.cpp
  USES weft_formats weft_wire
  HIDES weft_scheduler Boost::json)

weft_program(weft SOURCES main.cpp USES weft_cli weft_command_line)
