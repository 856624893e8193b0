// MPI_X and PMPI_X for every intercepted function. Each is a jump through a slot, so the shim needs
// to know no family's types and leaves the arguments and the return address as they came. A slot
// starts out leading to first_call, which asks weft_mpi_bind(name, &slot, caller) where to go.

#include "collectors/mpi/functions.h"

#if defined(__x86_64__)

.macro jump name
\name:
  jmp *.Lslot_\name(%rip)
.Lunbound_\name:
  lea .Lname_\name(%rip), %r10
  lea .Lslot_\name(%rip), %r11
  jmp first_call
.endm

  .text
first_call:
  .cfi_startproc
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax  // The seventh aligns the stack.
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  mov %r10, %rdi
  mov %r11, %rsi
  mov 56(%rsp), %rdx
  call weft_mpi_bind
  mov %rax, %r11
  .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
  .cfi_endproc

#elif defined(__aarch64__)

.macro jump name
\name:
  adrp x17, .Lslot_\name
  add x17, x17, :lo12:.Lslot_\name
  ldar x16, [x17]
  br x16
.Lunbound_\name:
  adrp x16, .Lname_\name
  add x16, x16, :lo12:.Lname_\name
  b first_call
.endm

  .text
  .balign 4
first_call:
  .cfi_startproc
  stp x29, x30, [sp, -80]!
  .cfi_def_cfa_offset 80
  .cfi_offset x29, -80
  .cfi_offset x30, -72
  mov x29, sp
  stp x0, x1, [sp, 16]
  stp x2, x3, [sp, 32]
  stp x4, x5, [sp, 48]
  stp x6, x7, [sp, 64]
  mov x0, x16
  mov x1, x17
  mov x2, x30
  bl weft_mpi_bind
  mov x16, x0
  ldp x0, x1, [sp, 16]
  ldp x2, x3, [sp, 32]
  ldp x4, x5, [sp, 48]
  ldp x6, x7, [sp, 64]
  ldp x29, x30, [sp], 80
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  br x16
  .cfi_endproc

#endif

.macro entry name
  .section .rodata
.Lname_\name:
  .asciz "\name"

  .data
  .balign 8
.Lslot_\name:
  .quad .Lunbound_\name

  .text
  .balign 16
  .globl \name
  .type \name, %function
  .cfi_startproc
  jump \name
  .cfi_endproc
  .size \name, . - \name
.endm

#define ENTRIES(function) entry MPI_##function; entry PMPI_##function;
#define LARGE_ENTRIES(function) ENTRIES(function##_c)
WEFT_MPI_FUNCTIONS(ENTRIES)
WEFT_MPI_WITH_LARGE_FORMS(LARGE_ENTRIES)

  .section .note.GNU-stack, "", %progbits
