tutti_engine_library(worker USES device python)

# Only this module links MPI, so that Tutti starts where there is none, and can use a cluster's own.
if(MPI_C_FOUND)
    add_library(tutti_mpi MODULE remote/tutti_mpi.c)
    target_link_libraries(tutti_mpi PRIVATE MPI::MPI_C)
    set_target_properties(tutti_mpi PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tutti C_VISIBILITY_PRESET default INSTALL_RPATH_USE_LINK_PATH ON)
    add_dependencies(tutti_worker tutti_mpi)
    install(TARGETS tutti_mpi LIBRARY DESTINATION lib/tutti)
endif()
install(FILES remote/tutti_mpi.c DESTINATION share/tutti)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tutti)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/remote/tutti_mpi.c ${PROJECT_BINARY_DIR}/share/tutti/tutti_mpi.c SYMBOLIC)
