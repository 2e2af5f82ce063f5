tutti_engine_library(loop USES graph capture)
