weft_library(weft_scheduler USES weft_model weft_runtime)
