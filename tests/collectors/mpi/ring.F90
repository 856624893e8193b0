! Three rounds of a ring, then a gather, through the binding that USE_F08, USE_MPI or MPIF_H names.
program ring
#if defined(USE_F08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: request
#elif defined(USE_MPI)
  use mpi
  implicit none
  integer :: request
#else
  implicit none
  include 'mpif.h'
  integer :: request
#endif
  integer :: rank, ranks, round, error
  double precision :: outgoing(10), incoming(50)

  outgoing = 1
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  do round = 1, 3
    call MPI_Irecv(incoming, 50, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, request, error)
    call MPI_Send(outgoing, 10, MPI_DOUBLE_PRECISION, mod(rank + 1, ranks), 0, MPI_COMM_WORLD, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, incoming, 2, MPI_DOUBLE_PRECISION, &
                     MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
