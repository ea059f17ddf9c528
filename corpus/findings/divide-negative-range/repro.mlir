// RUN: triton-opt %s --pass-pipeline='builtin.module(allocate-shared-memory-nv{compute-capability=90 ptx-version=94},convert-triton-gpu-to-llvm{compute-capability=90 ptx-version=94},llvm.func(canonicalize-llvm-ir))' | FileCheck %s
// END.
//
// Triton 3.9.0, sm_90: diverges at llir (value), in convert-triton-gpu-to-llvm
// output: 48 of 1024 elements; output[0,0,8] is -34, expected -33
//
// CHECK: kernel
//
// The output is wrong: add checks for the right one once it is fixed.

#blocked = #ttg.blocked<{sizePerThread = [1, 1, 1], threadsPerWarp = [1, 4, 8], warpsPerCTA = [1, 1, 1], order = [2, 1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 1, 1], threadsPerWarp = [1, 1, 32], warpsPerCTA = [1, 1, 1], order = [2, 1, 0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32, "ttng.two-ctas" = false} {
  tt.func public @kernel(%arg0: !tt.ptr<i32>) attributes {noinline = false} {
    %cst = arith.constant dense<-2176> : tensor<1x32x32xi32, #blocked>
    %0 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32, #blocked1>
    %1 = tt.reshape %0 : tensor<1024xi32, #blocked1> -> tensor<1x32x32xi32, #blocked2>
    %2 = ttg.convert_layout %1 : tensor<1x32x32xi32, #blocked2> -> tensor<1x32x32xi32, #blocked>
    %3 = arith.addi %cst, %2 : tensor<1x32x32xi32, #blocked>
    %cst_0 = arith.constant dense<64> : tensor<1x32x32xi32, #blocked>
    %4 = arith.divsi %3, %cst_0 : tensor<1x32x32xi32, #blocked>
    %5 = ttg.convert_layout %4 : tensor<1x32x32xi32, #blocked> -> tensor<1x32x32xi32, #blocked2>
    %6 = tt.reshape %5 : tensor<1x32x32xi32, #blocked2> -> tensor<1024xi32, #blocked1>
    %7 = tt.splat %arg0 : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>, #blocked1>
    %8 = tt.addptr %7, %0 : tensor<1024x!tt.ptr<i32>, #blocked1>, tensor<1024xi32, #blocked1>
    tt.store %8, %6 : tensor<1024x!tt.ptr<i32>, #blocked1>
    tt.return
  }
}
