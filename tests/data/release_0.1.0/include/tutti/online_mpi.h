/* Online tuning on a communicator. It is compiled with the program, so it suits whichever MPI the program uses. */
#ifndef TUTTI_ONLINE_MPI_H
#define TUTTI_ONLINE_MPI_H

#include <mpi.h>
#include <tutti/online.h>

static inline int tutti_mpi_gather(int64_t context, const void* sent, void* received, int bytes) {
    return MPI_Gather(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, 0, MPI_Comm_f2c((MPI_Fint)context));
}

static inline int tutti_mpi_scatter(int64_t context, const void* sent, void* received, int bytes) {
    return MPI_Scatter(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, 0, MPI_Comm_f2c((MPI_Fint)context));
}

/* Starting and fetching become collective calls on the communicator. */
static inline int tutti_online_use_mpi(tutti_online* tuner, MPI_Comm communicator) {
    int begun = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Initialized(&begun);
    if (!begun || communicator == MPI_COMM_NULL) {
        return tutti_online_join(tuner, 0, 0, tutti_mpi_gather, tutti_mpi_scatter, 0);
    }
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &ranks);
    return tutti_online_join(tuner, rank, ranks, tutti_mpi_gather, tutti_mpi_scatter, MPI_Comm_c2f(communicator));
}

#endif
