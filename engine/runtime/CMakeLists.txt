tutti_engine_library(runtime USES kernel plugin)
