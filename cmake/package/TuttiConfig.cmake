# find_package(Tutti) gives the targets Tutti::tutti, Tutti::iris and Tutti::policy, and the functions
# tutti_add_policy() and tutti_add_winners().
# A Fortran program adds ${TUTTI_FORTRAN_SOURCE} to its sources and, under MPI, ${TUTTI_FORTRAN_MPI_SOURCE}.
get_filename_component(TUTTI_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET Tutti::policy)
    add_library(Tutti::policy INTERFACE IMPORTED)
    set_target_properties(Tutti::policy PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${TUTTI_PREFIX}/include" INTERFACE_COMPILE_FEATURES cxx_std_17)
    foreach(tutti_library tutti iris)
        add_library(Tutti::${tutti_library} SHARED IMPORTED)
        set_target_properties(Tutti::${tutti_library} PROPERTIES
            IMPORTED_LOCATION "${TUTTI_PREFIX}/lib/lib${tutti_library}.so.0"
            IMPORTED_SONAME lib${tutti_library}.so.0
            INTERFACE_INCLUDE_DIRECTORIES "${TUTTI_PREFIX}/include")
    endforeach()
    set_target_properties(Tutti::tutti PROPERTIES INTERFACE_COMPILE_FEATURES cxx_std_20)
endif()

set(TUTTI_FORTRAN_SOURCE "${TUTTI_PREFIX}/include/tutti/online.f90")
set(TUTTI_FORTRAN_MPI_SOURCE "${TUTTI_PREFIX}/include/tutti/online_mpi.f90")
include("${CMAKE_CURRENT_LIST_DIR}/TuttiPlugin.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TuttiWinners.cmake")
