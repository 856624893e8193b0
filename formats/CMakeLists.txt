weft_library(weft_formats
  SOURCES ibnetdiscover.cpp text_file.cpp topology_draft.cpp
  USES weft_model
  HIDES fmt::fmt)
