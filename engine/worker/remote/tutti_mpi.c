// All that `tutti tune --mpi` and `tutti stage --mpi` need of MPI. One thread calls it. To use a cluster's own MPI:
//
//     mpicc -shared -fPIC tutti_mpi.c -o libtutti_mpi.so
//     export TUTTI_MPI=$PWD/libtutti_mpi.so
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/// A message that is on its way. Two ranks that each waited for a long one to be received would wait for ever.
struct Parcel {
    struct Parcel* next;
    MPI_Request request;
    char bytes[];
};

static struct Parcel* parcels = NULL;

static void freeDelivered(void) {
    for (struct Parcel** link = &parcels; *link != NULL;) {
        struct Parcel* parcel = *link;
        int delivered = 0;
        MPI_Test(&parcel->request, &delivered, MPI_STATUS_IGNORE);
        if (delivered) {
            *link = parcel->next;
            free(parcel);
        } else {
            link = &parcel->next;
        }
    }
}

void tutti_mpi_start(int* rank, int* size) {
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
}

void tutti_mpi_send(int rank, const void* bytes, int size) {
    struct Parcel* parcel = (struct Parcel*)malloc(sizeof(struct Parcel) + size);
    if (parcel == NULL) {
        MPI_Abort(MPI_COMM_WORLD, 1);
        return;
    }
    memcpy(parcel->bytes, bytes, size);
    parcel->next = parcels;
    parcels = parcel;
    MPI_Isend(parcel->bytes, size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &parcel->request);
}

/// The size of a message that has come, and its sender, or else -1.
int tutti_mpi_peek(int* rank) {
    freeDelivered();
    int found = 0;
    int size = -1;
    MPI_Status status;
    for (int looks = 0; looks < 2 && !found; ++looks) { // The first may only fetch it from the network.
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
    }
    if (found) {
        *rank = status.MPI_SOURCE;
        MPI_Get_count(&status, MPI_BYTE, &size);
    }
    return size;
}

void tutti_mpi_receive(int rank, void* bytes, int size) {
    MPI_Recv(bytes, size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void tutti_mpi_end(void) {
    while (parcels != NULL) {
        freeDelivered();
    }
    MPI_Finalize();
}
