! Online tuning on a communicator, from Fortran. Compile it with the program, after online.f90.
module tutti_online_mpi
    use, intrinsic :: iso_c_binding
    use mpi
    use tutti_online
    implicit none
    private
    public :: tutti_use_mpi

contains

    integer(c_int) function gather(context, sent, received, bytes) bind(C, name="")
        integer(c_int64_t), value :: context
        character(kind=c_char) :: sent(*), received(*)
        integer(c_int), value :: bytes
        integer :: code
        call MPI_Gather(sent, int(bytes), MPI_BYTE, received, int(bytes), MPI_BYTE, 0, int(context), code)
        gather = int(code, c_int)
    end function

    integer(c_int) function scatter(context, sent, received, bytes) bind(C, name="")
        integer(c_int64_t), value :: context
        character(kind=c_char) :: sent(*), received(*)
        integer(c_int), value :: bytes
        integer :: code
        call MPI_Scatter(sent, int(bytes), MPI_BYTE, received, int(bytes), MPI_BYTE, 0, int(context), code)
        scatter = int(code, c_int)
    end function

    ! Starting and fetching become collective calls on the communicator. With mpi_f08, pass its MPI_VAL.
    subroutine tutti_use_mpi(tuner, communicator, status)
        type(tutti_tuner), intent(inout) :: tuner
        integer, intent(in) :: communicator
        integer, intent(out), optional :: status
        integer :: rank, ranks, code
        logical :: begun
        rank = 0
        ranks = 0
        call MPI_Initialized(begun, code)
        if (begun .and. communicator /= MPI_COMM_NULL) then
            call MPI_Comm_rank(communicator, rank, code)
            call MPI_Comm_size(communicator, ranks, code)
        end if
        call tuner%join(rank, ranks, c_funloc(gather), c_funloc(scatter), communicator, status)
    end subroutine

end module
