weft_test(formats_test
  SOURCES forwarding_tables_test.cpp ibnetdiscover_test.cpp site_files_test.cpp
  USES weft_formats weft_runtime)
