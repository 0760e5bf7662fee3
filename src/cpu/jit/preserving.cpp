#include "cpu/jit/preserving.h"

#include <cpuid.h>

#include "cpu/jit/builder.h"

namespace weft::cpu::jit {

extern "C" {

/// Asked once, since a virtual machine answers slowly.
[[gnu::used]] extern const bool weftHasXsave = [] {
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid(1, &a, &b, &c, &d) != 0 && (c & bit_OSXSAVE) != 0;
}();

/// The target is in r11, whose own value is on the stack. The mask 0xE6 names the SSE, AVX and AVX-512 state,
/// which ends at byte 2688; XSAVE needs the 64 bytes from 512 on to be zero.
[[gnu::naked, gnu::used]] void weftCallPreserving() {
  asm(R"(
    .irp register, rbp, rcx, rdx, rsi, rdi, r8, r9, r10
      push %\register
    .endr
    mov %rsp, %rbp
    sub $2688, %rsp
    and $-64, %rsp
    cmpb $0, weftHasXsave(%rip)
    je 1f
    .irp offset, 512, 520, 528, 536, 544, 552, 560, 568
      movq $0, \offset(%rsp)
    .endr
    mov $0xE6, %eax
    xor %edx, %edx
    xsave (%rsp)
    mov 40(%rbp), %rdx
    call *%r11
    mov %eax, %ecx
    mov $0xE6, %eax
    xor %edx, %edx
    xrstor (%rsp)
    mov %ecx, %eax
    jmp 2f
1:  fxsave (%rsp)
    call *%r11
    fxrstor (%rsp)
2:  mov %rbp, %rsp
    .irp register, r10, r9, r8, rdi, rsi, rdx, rcx, rbp, r11
      pop %\register
    .endr
    ret)");
}
}

void preserveRegisters(UInt result) {
  constexpr std::string_view kName = "no_caller_saved_registers";
  LLVMAddCallSiteAttribute(
      result.handle(), LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(Builder::current().context, kName.data(), kName.size(), "", 0));
}

}  // namespace weft::cpu::jit
