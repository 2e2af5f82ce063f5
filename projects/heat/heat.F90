! Heat spreads through a plate, while variants of its time step are compiled, tried and swapped in.
module plain
    use, intrinsic :: iso_c_binding
    implicit none
contains
    ! It serves until the first variant is built, and gives the reference answer.
    subroutine plain_step(n, old, new) bind(C)
        integer(c_int), value :: n
        real(c_double), intent(in) :: old(0:n + 1, 0:n + 1)
        real(c_double), intent(inout) :: new(0:n + 1, 0:n + 1)
        new(1:n, 1:n) = (old(0:n - 1, 1:n) + old(2:n + 1, 1:n) + old(1:n, 0:n - 1) + old(1:n, 2:n + 1)) / 4
    end subroutine
end module

program heat
    use plain
    use tutti_online
    implicit none
    integer, parameter :: n = 600, fewest_steps = 1000
    real(c_double), allocatable :: plate(:, :, :), reference(:, :, :)
    type(tutti_tuner) :: tuner
    type(c_funptr) :: variant
    procedure(plain_step), pointer :: step
    integer :: steps, time, status

    allocate (plate(0:n + 1, 0:n + 1, 0:1), source=20.0_c_double)
    plate(:, 0, :) = 100
    reference = plate

    call tuner%create('heat')
    call tuner%set('n', n)
    call tuner%add_values('TILE_X', '[8, 32, 128, 1024]')
    call tuner%add_values('TILE_Y', '[1, 8, 64]')
    call tuner%add_values('THREADED', '[False, True]')
    call tuner%add_function(SOURCES//'/step.F90', 'step', '', c_funloc(plain_step))
    call tuner%option('budget', '12')
    call tuner%option('warmup', '1')
    call tuner%option('samples', '5')
    call tuner%start(status)
    if (status /= tutti_ok) error stop tuner%error()

    steps = 0
    do while (steps < fewest_steps .or. .not. tuner%converged())
        call tuner%fetch()
        call tuner%get('step', variant)
        call c_f_procpointer(variant, step)
        call step(n, plate(:, :, mod(steps, 2)), plate(:, :, mod(steps + 1, 2)))
        call tuner%report_time()
        steps = steps + 1
    end do
    print '(a, i0, 2a)', 'After ', steps, ' steps it runs with ', tuner%configuration()
    call tuner%destroy()

    do time = 0, steps - 1
        call plain_step(n, reference(:, :, mod(time, 2)), reference(:, :, mod(time + 1, 2)))
    end do
    if (.not. all(abs(plate - reference) < 1e-9_c_double)) error stop 'The plate differs from the reference.'
    print '(a)', 'Verified.'
end program
