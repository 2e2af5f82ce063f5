tutti_engine_library(hardware SOURCES limits.cpp occupancy.cpp presets.cpp USES core)
tutti_embed(tutti_hardware ${PROJECT_SOURCE_DIR}/resources/presets/gpus.json presets.text)
