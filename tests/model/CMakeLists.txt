weft_test(model_test USES weft_model weft_runtime)
