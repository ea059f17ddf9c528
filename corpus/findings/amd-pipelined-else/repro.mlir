// RUN: triton-opt %s --tritonamdgpu-pipeline='use_async_copy=false use_pingpong=true' > %t
// RUN: FileCheck %s < %t
// RUN: not FileCheck %s --check-prefix=WRONG < %t
//
// `tritonamdgpu-pipeline` miscompiles a kernel: an element is written that should not be
//
// CHECK: @kernel
//
// This is the wrong code.
// WRONG: tt.addptr %{{.*}}, %{{.*}} : tensor<2x!tt.ptr<i32>, #{{.*}}>, tensor<2xi32, #{{.*}}>
// WRONG: tt.store %{{.*}}, %{{.*}} : tensor<2x!tt.ptr<i32>, #{{.*}}>
// WRONG: arith.minui %{{.*}}, %{{.*}} : tensor<2x2xi32, #{{.*}}>
// WRONG: arith.select %{{.*}}, %{{.*}}, %{{.*}} : tensor<2x2xi32, #{{.*}}>
// WRONG: tt.store %{{.*}}, %{{.*}} : tensor<2x2x!tt.ptr<i32>, #{{.*}}>
// WRONG-NOT: tt.store

#blocked = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 2], warpsPerCTA = [1, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "hip:gfx942", "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @kernel(%n0: i32, %n1: i32, %out8: !tt.ptr<i32>, %in10: !tt.ptr<i32>, %out13: !tt.ptr<i32>) attributes {noinline = false} {
    %c1_i32 = arith.constant 1 : i32
    %cst = arith.constant dense<1> : tensor<2x2xi32, #blocked>
    %0 = tt.splat %in10 : !tt.ptr<i32> -> tensor<2x2x!tt.ptr<i32>, #blocked>
    %1 = arith.cmpi sgt, %n1, %c1_i32 : i32
    %2 = scf.for %arg5 = %n0 to %c1_i32 step %c1_i32 iter_args(%arg6 = %cst) -> (tensor<2x2xi32, #blocked>)  : i32 {
      scf.if %1 {
      } else {
        %7 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32, #blocked1>
        %8 = tt.splat %out8 : !tt.ptr<i32> -> tensor<2x!tt.ptr<i32>, #blocked1>
        %9 = tt.addptr %8, %7 : tensor<2x!tt.ptr<i32>, #blocked1>, tensor<2xi32, #blocked1>
        tt.store %9, %7 : tensor<2x!tt.ptr<i32>, #blocked1>
      }
      %5 = tt.load %0 {loop.cluster = 0 : i32, loop.stage = 0 : i32} : tensor<2x2x!tt.ptr<i32>, #blocked>
      %6 = arith.minui %arg6, %5 {loop.cluster = 1 : i32, loop.stage = 2 : i32} : tensor<2x2xi32, #blocked>
      scf.yield %6 : tensor<2x2xi32, #blocked>
    } {tt.num_stages = 3 : i32, tt.scheduled_max_stage = 2 : i32}
    %3 = tt.splat %out13 : !tt.ptr<i32> -> tensor<2x2x!tt.ptr<i32>, #blocked>
    %4 = tt.addptr %3, %cst : tensor<2x2x!tt.ptr<i32>, #blocked>, tensor<2x2xi32, #blocked>
    tt.store %4, %2 : tensor<2x2x!tt.ptr<i32>, #blocked>
    tt.return
  }
}
