weft_library(weft_formats USES weft_model HIDES Boost::json)
