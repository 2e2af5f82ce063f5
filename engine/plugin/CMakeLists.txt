tutti_engine_library(plugin USES core)
