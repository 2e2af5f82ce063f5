tutti_engine_library(online USES tune)
