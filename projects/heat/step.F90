! One step of heat through a plate, in tiles of TILE_X by TILE_Y cells. Tutti compiles it with those as macros.
subroutine step(n, old, new) bind(C)
    use, intrinsic :: iso_c_binding
    implicit none
    integer(c_int), value :: n
    real(c_double), intent(in) :: old(0:n + 1, 0:n + 1)
    real(c_double), intent(inout) :: new(0:n + 1, 0:n + 1)
    integer :: left, top, x, y

    !$omp parallel do private(left, x, y) if(THREADED == 1)
    do top = 1, n, TILE_Y
        do left = 1, n, TILE_X
            do y = top, min(top + TILE_Y - 1, n)
                do x = left, min(left + TILE_X - 1, n)
                    new(x, y) = (old(x - 1, y) + old(x + 1, y) + old(x, y - 1) + old(x, y + 1)) / 4
                end do
            end do
        end do
    end do
end subroutine
