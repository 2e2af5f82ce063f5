tutti_engine_library(project USES tune SOURCES
    examples.cpp json_document.cpp json_schema.cpp plan.cpp project.cpp tuning.cpp)
target_include_directories(tutti_project SYSTEM PRIVATE ${VALIJSON_INCLUDE_DIR})
tutti_embed(tutti_project ${PROJECT_SOURCE_DIR}/resources/schemas/project.schema.json project_schema.text)
