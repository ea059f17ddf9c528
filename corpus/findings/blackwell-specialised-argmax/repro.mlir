// RUN: triton-opt %s --tritongpu-automatic-warp-specialization=num-stages=3 | FileCheck %s
//
// `tritongpu-automatic-warp-specialization` fails the assertion `reduceOp.getResults().size() == 1`
//
// CHECK: @kernel

#blocked = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [16, 2], warpsPerCTA = [1, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:100", "ttg.threads-per-warp" = 32 : i32, "ttng.two-ctas" = false} {
  tt.func public @kernel(%value: i32, %output: !tt.ptr<f32>, %n1: i32, %in3: !tt.ptr<f32>) attributes {noinline = false} {
    %cst = arith.constant dense<0> : tensor<2x2xi32, #blocked>
    %0 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32, #blocked1>
    %1 = tt.splat %in3 : !tt.ptr<f32> -> tensor<2x2x!tt.ptr<f32>, #blocked>
    %2 = tt.splat %output : !tt.ptr<f32> -> tensor<2x!tt.ptr<f32>, #blocked1>
    %3 = tt.addptr %2, %0 : tensor<2x!tt.ptr<f32>, #blocked1>, tensor<2xi32, #blocked1>
    scf.for %arg4 = %value to %n1 step %n1  : i32 {
      %4 = tt.load %1 {loop.cluster = 3 : i32, loop.stage = 0 : i32} : tensor<2x2x!tt.ptr<f32>, #blocked>
      %5:2 = "tt.reduce"(%4, %cst) <{axis = 1 : i32}> ({
      ^bb0(%arg5: f32, %arg6: i32, %arg7: f32, %arg8: i32):
        %7 = arith.addf %arg5, %arg7 : f32
        %8 = arith.addi %arg6, %arg8 : i32
        tt.reduce.return %7, %8 : f32, i32
      }) {loop.cluster = 0 : i32, loop.stage = 3 : i32} : (tensor<2x2xf32, #blocked>, tensor<2x2xi32, #blocked>) -> (tensor<2xf32, #ttg.slice<{dim = 1, parent = #blocked}>>, tensor<2xi32, #ttg.slice<{dim = 1, parent = #blocked}>>)
      %6 = ttg.convert_layout %5#0 {loop.cluster = 0 : i32, loop.stage = 3 : i32} : tensor<2xf32, #ttg.slice<{dim = 1, parent = #blocked}>> -> tensor<2xf32, #blocked1>
      tt.store %3, %6 {loop.cluster = 0 : i32, loop.stage = 3 : i32} : tensor<2x!tt.ptr<f32>, #blocked1>
    } {tt.num_stages = 4 : i32, tt.scheduled_max_stage = 3 : i32, tt.warp_specialize}
    tt.return
  }
}
