weft_library(weft_scheduler USES weft_formats weft_model weft_runtime HIDES CURL::libcurl)
