tutti_engine_library(graph USES partition)
