tutti_engine_library(partition USES tune)
tutti_embed(tutti_partition ${PROJECT_SOURCE_DIR}/resources/schemas/scenario.schema.json scenario_schema.text)
