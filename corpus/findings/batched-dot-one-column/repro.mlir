// RUN: triton-opt %s --pass-pipeline='builtin.module(allocate-shared-memory-nv{compute-capability=80 ptx-version=88},convert-triton-gpu-to-llvm{compute-capability=80 ptx-version=88},llvm.func(canonicalize-llvm-ir))' | FileCheck %s
// END.
//
// Triton 3.9.0, sm_80: diverges at llir (value)
// output: 6 of 8 elements; output[1,0,0] is 49, expected 17
//
// CHECK: kernel
//
// The output is wrong: add checks for the right one once it is fixed.

#blocked = #ttg.blocked<{sizePerThread = [1, 1, 1], threadsPerWarp = [16, 2, 1], warpsPerCTA = [1, 1, 1], order = [2, 1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [1, 1, 1], instrShape = [1, 16, 8]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:80", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @kernel(%arg0: !tt.ptr<f32>) {
    %cst = arith.constant dense<1.000000e+00> : tensor<4x2x16xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>>
    %cst_0 = arith.constant dense<1.000000e+00> : tensor<4x16x1xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>>
    %cst_1 = arith.constant dense<1.000000e+00> : tensor<4x2x1xf32, #mma>
    %0 = tt.dot %cst, %cst_0, %cst_1, inputPrecision = tf32 : tensor<4x2x16xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>> * tensor<4x16x1xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>> -> tensor<4x2x1xf32, #mma>
    %1 = ttg.convert_layout %0 : tensor<4x2x1xf32, #mma> -> tensor<4x2x1xf32, #blocked>
    %2 = tt.reshape %1 : tensor<4x2x1xf32, #blocked> -> tensor<8xf32, #blocked1>
    %3 = tt.make_range {end = 8 : i32, start = 0 : i32} : tensor<8xi32, #blocked1>
    %4 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<8x!tt.ptr<f32>, #blocked1>
    %5 = tt.addptr %4, %3 : tensor<8x!tt.ptr<f32>, #blocked1>, tensor<8xi32, #blocked1>
    tt.store %5, %2 : tensor<8x!tt.ptr<f32>, #blocked1>
    tt.return
  }
}
