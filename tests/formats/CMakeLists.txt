weft_test(formats_test USES weft_formats weft_runtime)
