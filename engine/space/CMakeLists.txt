tutti_engine_library(space USES core)
