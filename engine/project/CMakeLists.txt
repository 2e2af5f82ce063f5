tutti_engine_library(project USES runtime)
target_include_directories(tutti_project SYSTEM PRIVATE ${VALIJSON_INCLUDE_DIR})
tutti_embed(tutti_project ${PROJECT_SOURCE_DIR}/resources/schemas/project.schema.json project_schema.text)
set_source_files_properties(json/json_schema.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # It is slow enough alone.
