tutti_engine_library(partition USES tune)
tutti_embed(tutti_partition ${PROJECT_SOURCE_DIR}/resources/schemas/scenario.schema.json scenario_schema.text)
tutti_embed(tutti_partition ${CMAKE_CURRENT_SOURCE_DIR}/export/plan_header.in plan_header.text)
tutti_embed(tutti_partition ${CMAKE_CURRENT_SOURCE_DIR}/export/plan_module.in plan_module.text)
