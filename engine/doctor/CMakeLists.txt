tutti_engine_library(doctor USES graph)
foreach(file conformance division_cases)
    tutti_embed(tutti_doctor ${CMAKE_CURRENT_SOURCE_DIR}/${file}.inc ${file}.text)
endforeach()
