tutti_engine_library(project USES runtime partition SOURCES
    argument_reader.cpp examples.cpp file_kind.cpp inspection.cpp json_document.cpp json_rewriting.cpp json_schema.cpp
    kept_outputs.cpp outputs.cpp plan.cpp plan_arguments.cpp project.cpp project_files.cpp
    project_reader.cpp result_files.cpp space_source.cpp tuning.cpp
    export/c_header.cpp export/common_winner.cpp export/formats.cpp export/winners.cpp
    graph/graph_layout.cpp graph/graph_plan.cpp graph/graph_reader.cpp graph/iris_graph.cpp graph/iris_import.cpp
    graph/scope.cpp
    init/arguments.cpp init/c_tokens.cpp init/kernel_body.cpp init/outline.cpp init/proposal.cpp init/signature.cpp
    init/tunables.cpp
    scenario/scenario_edits.cpp scenario/scenario_reader.cpp scenario/scenario_writer.cpp
    staging/manifest.cpp staging/project_copy.cpp staging/staged_folder.cpp staging/staging.cpp
    t1/t1_arguments.cpp t1/t1_reader.cpp)
target_include_directories(tutti_project SYSTEM PRIVATE ${VALIJSON_INCLUDE_DIR})
tutti_embed(tutti_project ${PROJECT_SOURCE_DIR}/resources/schemas/project.schema.json project_schema.text)
tutti_embed(tutti_project ${PROJECT_SOURCE_DIR}/resources/schemas/scenario.schema.json scenario_schema.text)
set_source_files_properties(json_schema.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # It is slow enough alone.
