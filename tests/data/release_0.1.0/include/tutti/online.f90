! Tunes a program while it runs, from Fortran 2008. <tutti/online.h> describes each call.
! Module files differ between compilers, so compile this with the program, and link with -ltutti.
! A call's code goes to `status`. Without that, a failure is written to standard error, and the program goes on.
module tutti_online
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit
    implicit none
    private

    integer, parameter, public :: tutti_ok = 0, tutti_out_of_order = 1, tutti_unknown_name = 2, tutti_bad_cost = 3, &
                                  tutti_bad_input = 4, tutti_failure = 5

    type, public :: tutti_tuner
        type(c_ptr) :: handle = c_null_ptr
        character(:), allocatable, private :: last_written
    contains
        procedure :: create, destroy, add_range, add_values, require, load_space, option, add_function, join
        procedure :: start, fetch, report, report_time, reject, converged, configuration, error, warnings
        procedure, private :: set_text, set_int, get_int, get_int64, get_double, get_logical, get_text, get_function
        generic :: set => set_text, set_int
        generic :: get => get_int, get_int64, get_double, get_logical, get_text, get_function
    end type

    interface
        type(c_ptr) function tutti_online_create(name) bind(C)
            import
            character(kind=c_char), intent(in) :: name(*)
        end function
        subroutine tutti_online_destroy(tuner) bind(C)
            import
            type(c_ptr), value :: tuner
        end subroutine
        integer(c_int) function tutti_online_add_range(tuner, name, first, last, step) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int64_t), value :: first, last, step
        end function
        integer(c_int) function tutti_online_add_values(tuner, name, values) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: name(*), values(*)
        end function
        integer(c_int) function tutti_online_require(tuner, condition) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: condition(*)
        end function
        integer(c_int) function tutti_online_load_space(tuner, file) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: file(*)
        end function
        integer(c_int) function tutti_online_set(tuner, name, value) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: name(*), value(*)
        end function
        integer(c_int) function tutti_online_option(tuner, name, value) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: name(*), value(*)
        end function
        integer(c_int) function tutti_online_add_function(tuner, file, name, flags, fallback) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: file(*), name(*), flags(*)
            type(c_funptr), value :: fallback
        end function
        integer(c_int) function tutti_online_join(tuner, rank, ranks, gather, scatter, context) bind(C)
            import
            type(c_ptr), value :: tuner
            integer(c_int), value :: rank, ranks
            type(c_funptr), value :: gather, scatter
            integer(c_int64_t), value :: context
        end function
        integer(c_int) function tutti_online_start(tuner) bind(C)
            import
            type(c_ptr), value :: tuner
        end function
        integer(c_int) function tutti_online_fetch(tuner) bind(C)
            import
            type(c_ptr), value :: tuner
        end function
        integer(c_int) function tutti_online_get_int(tuner, name, value) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), intent(inout) :: value
        end function
        integer(c_int) function tutti_online_get_int64(tuner, name, value) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int64_t), intent(inout) :: value
        end function
        integer(c_int) function tutti_online_get_double(tuner, name, value) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: name(*)
            real(c_double), intent(inout) :: value
        end function
        integer(c_int) function tutti_online_get_text(tuner, name, value) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr), intent(inout) :: value
        end function
        integer(c_int) function tutti_online_get_function(tuner, name, value) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: name(*)
            type(c_funptr), intent(inout) :: value
        end function
        integer(c_int) function tutti_online_report(tuner, cost) bind(C)
            import
            type(c_ptr), value :: tuner
            real(c_double), value :: cost
        end function
        integer(c_int) function tutti_online_report_time(tuner) bind(C)
            import
            type(c_ptr), value :: tuner
        end function
        integer(c_int) function tutti_online_reject(tuner, reason) bind(C)
            import
            type(c_ptr), value :: tuner
            character(kind=c_char), intent(in) :: reason(*)
        end function
        integer(c_int) function tutti_online_converged(tuner) bind(C)
            import
            type(c_ptr), value :: tuner
        end function
        type(c_ptr) function tutti_online_configuration(tuner) bind(C)
            import
            type(c_ptr), value :: tuner
        end function
        type(c_ptr) function tutti_online_error(tuner) bind(C)
            import
            type(c_ptr), value :: tuner
        end function
        type(c_ptr) function tutti_online_warnings(tuner) bind(C)
            import
            type(c_ptr), value :: tuner
        end function
        integer(c_size_t) function strlen(text) bind(C)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    pure function to_c(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1) :: to_c
        to_c = trim(text)//c_null_char
    end function

    function from_c(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(address, letters, [strlen(address)])
        allocate (character(size(letters)) :: text)
        if (size(letters) > 0) text = transfer(letters, text)
    end function

    ! A failure that comes in every iteration is written once.
    subroutine conclude(self, code, status)
        class(tutti_tuner), intent(inout) :: self
        integer(c_int), intent(in) :: code
        integer, intent(out), optional :: status
        if (present(status)) then
            status = code
        else if (code /= tutti_ok) then
            if (allocated(self%last_written)) then
                if (self%last_written == self%error()) return
            end if
            self%last_written = self%error()
            write (error_unit, '(2a)') 'tutti: error: ', self%last_written
        end if
    end subroutine

    subroutine create(self, name)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name
        call self%destroy()
        self%handle = tutti_online_create(to_c(name))
    end subroutine

    subroutine destroy(self)
        class(tutti_tuner), intent(inout) :: self
        call tutti_online_destroy(self%handle)
        self%handle = c_null_ptr
    end subroutine

    subroutine add_range(self, name, first, last, step, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name
        integer, intent(in) :: first, last, step
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_add_range(self%handle, to_c(name), int(first, c_int64_t), &
                                                   int(last, c_int64_t), int(step, c_int64_t)), status)
    end subroutine

    subroutine add_values(self, name, values, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name, values
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_add_values(self%handle, to_c(name), to_c(values)), status)
    end subroutine

    subroutine require(self, condition, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: condition
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_require(self%handle, to_c(condition)), status)
    end subroutine

    subroutine load_space(self, file, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: file
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_load_space(self%handle, to_c(file)), status)
    end subroutine

    subroutine set_text(self, name, value, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name, value
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_set(self%handle, to_c(name), to_c(value)), status)
    end subroutine

    subroutine set_int(self, name, value, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name
        integer, intent(in) :: value
        integer, intent(out), optional :: status
        character(24) :: text
        write (text, '(i0)') value
        call self%set_text(name, text, status)
    end subroutine

    subroutine option(self, name, value, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name, value
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_option(self%handle, to_c(name), to_c(value)), status)
    end subroutine

    ! The fallback is c_funloc() of a procedure, or c_null_funptr.
    subroutine add_function(self, file, name, flags, fallback, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: file, name, flags
        type(c_funptr), value :: fallback
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_add_function(self%handle, to_c(file), to_c(name), to_c(flags), &
                                                      fallback), status)
    end subroutine

    subroutine join(self, rank, ranks, gather, scatter, context, status)
        class(tutti_tuner), intent(inout) :: self
        integer, intent(in) :: rank, ranks, context
        type(c_funptr), value :: gather, scatter
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_join(self%handle, int(rank, c_int), int(ranks, c_int), gather, scatter, &
                                              int(context, c_int64_t)), status)
    end subroutine

    subroutine start(self, status)
        class(tutti_tuner), intent(inout) :: self
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_start(self%handle), status)
    end subroutine

    subroutine fetch(self, status)
        class(tutti_tuner), intent(inout) :: self
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_fetch(self%handle), status)
    end subroutine

    subroutine get_int(self, name, value, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name
        integer(c_int), intent(inout) :: value
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_get_int(self%handle, to_c(name), value), status)
    end subroutine

    subroutine get_int64(self, name, value, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name
        integer(c_int64_t), intent(inout) :: value
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_get_int64(self%handle, to_c(name), value), status)
    end subroutine

    subroutine get_double(self, name, value, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name
        real(c_double), intent(inout) :: value
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_get_double(self%handle, to_c(name), value), status)
    end subroutine

    subroutine get_function(self, name, value, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name
        type(c_funptr), intent(inout) :: value
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_get_function(self%handle, to_c(name), value), status)
    end subroutine

    subroutine get_logical(self, name, value, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name
        logical, intent(inout) :: value
        integer, intent(out), optional :: status
        integer(c_int) :: number
        number = merge(1_c_int, 0_c_int, value)
        call self%get_int(name, number, status)
        value = number /= 0
    end subroutine

    subroutine get_text(self, name, value, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: name
        character(:), allocatable, intent(inout) :: value
        integer, intent(out), optional :: status
        type(c_ptr) :: address
        address = c_null_ptr
        call conclude(self, tutti_online_get_text(self%handle, to_c(name), address), status)
        if (c_associated(address)) value = from_c(address)
    end subroutine

    subroutine report(self, cost, status)
        class(tutti_tuner), intent(inout) :: self
        real(c_double), intent(in) :: cost
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_report(self%handle, cost), status)
    end subroutine

    subroutine report_time(self, status)
        class(tutti_tuner), intent(inout) :: self
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_report_time(self%handle), status)
    end subroutine

    subroutine reject(self, reason, status)
        class(tutti_tuner), intent(inout) :: self
        character(*), intent(in) :: reason
        integer, intent(out), optional :: status
        call conclude(self, tutti_online_reject(self%handle, to_c(reason)), status)
    end subroutine

    logical function converged(self)
        class(tutti_tuner), intent(in) :: self
        converged = tutti_online_converged(self%handle) /= 0
    end function

    function configuration(self) result(text)
        class(tutti_tuner), intent(in) :: self
        character(:), allocatable :: text
        text = from_c(tutti_online_configuration(self%handle))
    end function

    function error(self) result(text)
        class(tutti_tuner), intent(in) :: self
        character(:), allocatable :: text
        text = from_c(tutti_online_error(self%handle))
    end function

    function warnings(self) result(text)
        class(tutti_tuner), intent(in) :: self
        character(:), allocatable :: text
        text = from_c(tutti_online_warnings(self%handle))
    end function

end module
