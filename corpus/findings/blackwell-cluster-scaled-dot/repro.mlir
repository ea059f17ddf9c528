// RUN: triton-opt %s --tritongpu-accelerate-matmul | FileCheck %s
//
// `tritongpu-accelerate-matmul` fails with `'ttng.tc_gen5_mma' op RHS CTASplit along K should be 1, but got 2`
//
// CHECK: @kernel

#blocked = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0], CGALayout = [[1, 0]]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0], CGALayout = [[1, 0]]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0], CGALayout = [[1, 0]]}>
#blocked3 = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0], CGALayout = [[1]]}>
module attributes {"ttg.num-ctas" = 2 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:100", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @kernel(%output: !tt.ptr<f32>) attributes {noinline = false} {
    %cst = arith.constant dense<1.000000e+00> : tensor<128x128xf8E5M2, #blocked>
    %cst_0 = arith.constant dense<1> : tensor<128x4xi8, #blocked1>
    %cst_1 = arith.constant dense<1.000000e+00> : tensor<128x8xf8E4M3FN, #blocked2>
    %cst_2 = arith.constant dense<1> : tensor<8x4xi8, #blocked1>
    %cst_3 = arith.constant dense<1.000000e+00> : tensor<128x8xf32, #blocked2>
    %0 = tt.dot_scaled %cst scale %cst_0, %cst_1 scale %cst_2, %cst_3 lhs = e5m2 rhs = e4m3 {fastMath = false} : tensor<128x128xf8E5M2, #blocked>, tensor<128x4xi8, #blocked1> * tensor<128x8xf8E4M3FN, #blocked2>, tensor<8x4xi8, #blocked1> -> tensor<128x8xf32, #blocked2>
    %1 = tt.reshape %0 : tensor<128x8xf32, #blocked2> -> tensor<1024xf32, #blocked3>
    %2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32, #blocked3>
    %3 = tt.splat %output : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #blocked3>
    %4 = tt.addptr %3, %2 : tensor<1024x!tt.ptr<f32>, #blocked3>, tensor<1024xi32, #blocked3>
    tt.store %4, %1 : tensor<1024x!tt.ptr<f32>, #blocked3>
    tt.return
  }
}
