weft_test(formats_test SOURCES ibnetdiscover_test.cpp site_files_test.cpp USES weft_formats weft_runtime)
