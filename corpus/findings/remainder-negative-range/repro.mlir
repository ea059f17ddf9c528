// RUN: triton-opt %s --convert-triton-gpu-to-llvm='compute-capability=90 ptx-version=94' > %t
// RUN: FileCheck %s < %t
// RUN: not FileCheck %s --check-prefix=WRONG < %t
//
// `convert-triton-gpu-to-llvm` miscompiles `arith.remsi`: 49 instead of 9
//
// CHECK: @kernel
//
// This is the wrong code.
// WRONG: llvm.srem %{{.*}}, %{{.*}} : i32
// WRONG: llvm.srem %{{.*}}, %{{.*}} : i32
// WRONG-NOT: llvm.srem

#blocked = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [2, 16], warpsPerCTA = [1, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 1], order = [1, 0]}>
module attributes {ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, "ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32, ttg.shared = 0 : i32, ttg.target = "cuda:90", ttg.tensor_memory_size = 0 : i32, "ttg.threads-per-warp" = 32 : i32, "ttg.total-num-warps" = 1 : i32, "ttng.two-ctas" = false} {
  tt.func public @kernel(%output: !tt.ptr<f32>, %in0: !tt.ptr<f32> {tt.divisibility = 16 : i32}) attributes {noinline = false, ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32} {
    %cst = arith.constant dense<40> : tensor<2x32xi32, #blocked>
    %c48_i32 = arith.constant 48 : i32
    %cst_0 = arith.constant dense<-256> : tensor<2x32xi32, #blocked>
    %0 = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32, #blocked1>
    %1 = tt.reshape %0 : tensor<64xi32, #blocked1> -> tensor<2x32xi32, #blocked2>
    %2 = ttg.convert_layout %1 : tensor<2x32xi32, #blocked2> -> tensor<2x32xi32, #blocked>
    %3 = arith.addi %2, %cst_0 : tensor<2x32xi32, #blocked>
    %4 = arith.remsi %3, %cst : tensor<2x32xi32, #blocked>
    %5 = tt.addptr %in0, %c48_i32 : !tt.ptr<f32>, i32
    %6 = tt.splat %5 : !tt.ptr<f32> -> tensor<2x32x!tt.ptr<f32>, #blocked>
    %7 = tt.addptr %6, %4 : tensor<2x32x!tt.ptr<f32>, #blocked>, tensor<2x32xi32, #blocked>
    %8 = tt.load %7 : tensor<2x32x!tt.ptr<f32>, #blocked>
    %9 = ttg.convert_layout %8 : tensor<2x32xf32, #blocked> -> tensor<2x32xf32, #blocked2>
    %10 = tt.reshape %9 : tensor<2x32xf32, #blocked2> -> tensor<64xf32, #blocked1>
    %11 = tt.splat %output : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>, #blocked1>
    %12 = tt.addptr %11, %0 : tensor<64x!tt.ptr<f32>, #blocked1>, tensor<64xi32, #blocked1>
    tt.store %12, %10 : tensor<64x!tt.ptr<f32>, #blocked1>
    tt.return
  }
}
