weft_test(storage_test USES weft_storage)
