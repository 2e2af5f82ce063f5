tutti_engine_library(hardware USES core)
tutti_embed(tutti_hardware ${PROJECT_SOURCE_DIR}/resources/presets/gpus.json presets.text)
