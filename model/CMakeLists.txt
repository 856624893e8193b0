weft_library(weft_model)
# Lets the small functions that run for every sample be inlined, which -fPIC otherwise forbids.
target_compile_options(weft_model PRIVATE -fno-semantic-interposition)
