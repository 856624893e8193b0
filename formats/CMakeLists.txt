weft_library(weft_formats
  SOURCES error_thresholds.cpp forwarding_tables.cpp ibnetdiscover.cpp node_name_map.cpp
    text_file.cpp topology_draft.cpp
  USES weft_model
  HIDES fmt::fmt)
