tutti_engine_library(hardware SOURCES limits.cpp USES core)
