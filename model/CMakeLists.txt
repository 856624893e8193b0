weft_library(weft_model)
