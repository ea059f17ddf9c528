// RUN: triton-opt %s --pass-pipeline='builtin.module(allocate-shared-memory-nv{compute-capability=90 ptx-version=94},convert-triton-gpu-to-llvm{compute-capability=90 ptx-version=94},llvm.func(canonicalize-llvm-ir))' | FileCheck %s
// END.
//
// Triton 3.9.0, sm_90: diverges at llir (memory), in convert-triton-gpu-to-llvm
// store: is misaligned: its address is 8 past a multiple of 16 (block 0, thread 2)
//
// CHECK: kernel
//
// The output is wrong: add checks for the right one once it is fixed.

#blocked = #ttg.blocked<{sizePerThread = [1, 1, 1], threadsPerWarp = [1, 2, 16], warpsPerCTA = [1, 1, 1], order = [2, 0, 1]}>
#mma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [1, 1], instrShape = [16, 16, 16]}>
#shared = #ttg.padded_shared<[4:+1] {order = [1, 0], shape = [1, 16]}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @kernel(%arg0: !tt.ptr<i64>) {
    %cst = arith.constant dense<1> : tensor<1x16xi64, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>>
    %0 = ttg.local_alloc %cst : (tensor<1x16xi64, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>>) -> !ttg.memdesc<1x16xi64, #shared, #smem>
    %1 = ttg.memdesc_subslice %0[0, 8] : !ttg.memdesc<1x16xi64, #shared, #smem> -> !ttg.memdesc<1x2xi64, #shared, #smem, 1x16>
    %2 = ttg.local_load %1 : !ttg.memdesc<1x2xi64, #shared, #smem, 1x16> -> tensor<1x2xi64, #ttg.slice<{dim = 2, parent = #blocked}>>
    %3 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 2, parent = #blocked}>}>>
    %4 = tt.expand_dims %3 {axis = 0 : i32} : tensor<2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 2, parent = #blocked}>}>> -> tensor<1x2xi32, #ttg.slice<{dim = 2, parent = #blocked}>>
    %5 = tt.splat %arg0 : !tt.ptr<i64> -> tensor<1x2x!tt.ptr<i64>, #ttg.slice<{dim = 2, parent = #blocked}>>
    %6 = tt.addptr %5, %4 : tensor<1x2x!tt.ptr<i64>, #ttg.slice<{dim = 2, parent = #blocked}>>, tensor<1x2xi32, #ttg.slice<{dim = 2, parent = #blocked}>>
    tt.store %6, %2 : tensor<1x2x!tt.ptr<i64>, #ttg.slice<{dim = 2, parent = #blocked}>>
    tt.return
  }
}
