! Calls a batch function and a fused kernel through ISO_C_BINDING alone.
program push
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: batch
    integer(c_size_t) :: count
    integer(c_int) :: backend = 0, threads = 0
  end type
  type, bind(c) :: numbers
    integer(c_int) :: kind = 0
    integer(c_int32_t) :: stride = 0
    type(c_ptr) :: column = c_null_ptr
    real(c_double) :: number = 0
  end type
  type, bind(c) :: vectors
    type(numbers) :: x, y, z
  end type
  type, bind(c) :: argument
    type(c_ptr) :: name
    type(vectors) :: value
    logical(c_bool) :: is_read_only = .false.
  end type

  interface
    type(numbers) function bale_f64(column) bind(c)
      import
      type(c_ptr), value :: column
    end function
    type(numbers) function bale_same(number) bind(c)
      import
      real(c_double), value :: number
    end function
    type(vectors) function bale_xyz_f64(rows) bind(c)
      import
      type(c_ptr), value :: rows
    end function
    integer(c_int) function bale_length(rows, a, length) bind(c)
      import
      type(batch), value :: rows
      type(vectors), value :: a
      type(numbers), value :: length
    end function
    integer(c_int) function bale_kernel_create(text, name, native, kernel) bind(c)
      import
      character(kind=c_char) :: text(*), name(*)
      integer(c_int), value :: native
      type(c_ptr) :: kernel
    end function
    integer(c_int) function bale_kernel_bind(kernel, rows, arguments, count) bind(c)
      import
      type(c_ptr), value :: kernel
      type(batch), value :: rows
      type(argument) :: arguments(*)
      integer(c_size_t), value :: count
    end function
    integer(c_int) function bale_kernel_run(kernel) bind(c)
      import
      type(c_ptr), value :: kernel
    end function
    subroutine bale_kernel_free(kernel) bind(c)
      import
      type(c_ptr), value :: kernel
    end subroutine
  end interface

  real(c_double), target :: x(3, 2) = 0, v(3, 2) = reshape([3, 4, 0, 0, 5, 12], [3, 2]), reach(2)
  character(len=3, kind=c_char), target :: names(3) = ["x" // c_null_char // " ", "v" // c_null_char // " ", "dt" // c_null_char]
  type(argument) :: arguments(3)
  type(c_ptr) :: kernel

  arguments(1) = argument(c_loc(names(1)), bale_xyz_f64(c_loc(x)))
  arguments(2) = argument(c_loc(names(2)), bale_xyz_f64(c_loc(v)))
  arguments(3) = argument(c_loc(names(3)), vectors(bale_same(2.0_c_double), numbers(), numbers()))
  if (bale_kernel_create("x += dt * v" // c_null_char, "push" // c_null_char, 0, kernel) /= 0) error stop
  if (bale_kernel_bind(kernel, batch(2), arguments, 3_c_size_t) /= 0) error stop
  if (bale_kernel_run(kernel) /= 0) error stop
  if (bale_length(batch(2), bale_xyz_f64(c_loc(x)), bale_f64(c_loc(reach))) /= 0) error stop
  call bale_kernel_free(kernel)
  print "(2f6.1)", reach
end program
