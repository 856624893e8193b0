weft_test(web_test USES weft_web)
