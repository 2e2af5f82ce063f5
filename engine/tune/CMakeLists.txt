tutti_engine_library(tune USES project search)
