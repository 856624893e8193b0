weft_library(weft_analysis USES weft_model HIDES Boost::headers)
