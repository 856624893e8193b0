weft_test(model_test SOURCES fabric_test.cpp job_test.cpp text_test.cpp USES weft_model)
