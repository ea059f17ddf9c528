// RUN: triton-opt %s --tritongpu-remove-layout-conversions=disable-remat-splitting=false > %t
// RUN: FileCheck %s < %t
// RUN: not FileCheck %s --check-prefix=WRONG < %t
//
// `tritongpu-remove-layout-conversions` miscompiles a kernel: 1 instead of 2
//
// CHECK: @kernel
//
// This is the wrong code.
// WRONG: tt.load %{{.*}} : tensor<32x!tt.ptr<i32>, #{{.*}}>
// WRONG: tt.reshape %{{.*}} allow_reorder : tensor<32x2xi32, #{{.*}}> -> tensor<64xi32, #{{.*}}>
// WRONG: tt.store %{{.*}}, %{{.*}} : !tt.ptr<i32>
// WRONG-NOT: tt.store

#blocked = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [32, 1], warpsPerCTA = [1, 1], order = [1, 0]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [16, 2], warpsPerCTA = [1, 1], order = [1, 0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @kernel(%output: !tt.ptr<i32>, %in1: !tt.ptr<i32>) attributes {noinline = false} {
    %0 = tt.make_range {end = 32 : i32, start = 0 : i32} : tensor<32xi32, #blocked>
    %1 = tt.splat %in1 : !tt.ptr<i32> -> tensor<32x!tt.ptr<i32>, #blocked>
    %2 = tt.addptr %1, %0 : tensor<32x!tt.ptr<i32>, #blocked>, tensor<32xi32, #blocked>
    %3 = ttg.convert_layout %2 : tensor<32x!tt.ptr<i32>, #blocked> -> tensor<32x!tt.ptr<i32>, #blocked>
    %4 = tt.load %3 : tensor<32x!tt.ptr<i32>, #blocked>
    %5 = tt.join %4, %4 : tensor<32xi32, #blocked> -> tensor<32x2xi32, #blocked1>
    %6 = ttg.convert_layout %5 : tensor<32x2xi32, #blocked1> -> tensor<32x2xi32, #blocked2>
    %7 = tt.reshape %6 allow_reorder : tensor<32x2xi32, #blocked2> -> tensor<64xi32, #blocked>
    %8 = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32, #blocked>
    %9:2 = "tt.reduce"(%7, %8) <{axis = 0 : i32}> ({
    ^bb0(%arg2: i32, %arg3: i32, %arg4: i32, %arg5: i32):
      %10 = arith.cmpi eq, %arg2, %arg4 : i32
      %11 = arith.cmpi slt, %arg3, %arg5 : i32
      %12 = arith.andi %10, %11 : i1
      %13 = arith.cmpi ult, %arg2, %arg4 : i32
      %14 = arith.ori %13, %12 : i1
      %15 = arith.select %14, %arg2, %arg4 : i32
      %16 = arith.select %14, %arg3, %arg5 : i32
      tt.reduce.return %15, %16 : i32, i32
    }) : (tensor<64xi32, #blocked>, tensor<64xi32, #blocked>) -> (i32, i32)
    tt.store %output, %9#1 : !tt.ptr<i32>
    tt.return
  }
}
