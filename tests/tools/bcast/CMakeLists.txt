weft_test(bcast_test USES weft_bcast_plans)
