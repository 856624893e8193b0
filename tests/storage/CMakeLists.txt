weft_test(storage_test SOURCES codec_test.cpp USES weft_storage)
