// GCC for Windows keeps AVX values on a stack that is aligned to only 16 bytes, and moves them with
// instructions that fault unless it is aligned to 32 or 64 (GCC bug 54412). These assembler macros
// turn each such instruction in the including file into its twin that takes any address. The
// assembler has a flag for this, but older ones lack it and R CMD check calls it not portable.
// Under -flto, which could part functions from the macros, their second definition stops the link.
#ifndef MARGINSFAST_KERNELS_UNALIGNED_H
#define MARGINSFAST_KERNELS_UNALIGNED_H

#if defined(_WIN32) && defined(__x86_64__) && !defined(__clang__)

#define MARGINSFAST_ASSEMBLE_AS(aligned, unaligned) \
  __asm__(".macro " #aligned " operands:vararg\n" #unaligned " \\operands\n.endm")

MARGINSFAST_ASSEMBLE_AS(vmovapd, vmovupd);
MARGINSFAST_ASSEMBLE_AS(vmovaps, vmovups);
MARGINSFAST_ASSEMBLE_AS(vmovdqa, vmovdqu);
MARGINSFAST_ASSEMBLE_AS(vmovdqa32, vmovdqu32);
MARGINSFAST_ASSEMBLE_AS(vmovdqa64, vmovdqu64);

#endif

#endif
