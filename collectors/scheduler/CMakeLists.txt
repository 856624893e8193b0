weft_library(weft_scheduler SOURCES slurm_hook.cpp USES weft_model weft_runtime)
