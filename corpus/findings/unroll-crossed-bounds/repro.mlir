// RUN: triton-opt %s --pass-pipeline='builtin.module(triton-loop-unroll)' > %t
// RUN: FileCheck %s < %t
// RUN: not FileCheck %s --check-prefix=WRONG < %t
// END.
//
// Triton 3.9.0, sm_90: diverges at ttir (value), in triton-loop-unroll
// output: 4 of 4 elements; output[0] is 0, expected 1
//
// CHECK: kernel
//
// The test fails for as long as this is the output.
// WRONG{LITERAL}: %cst = arith.constant dense<1.000000e+00> : tensor<2x2xf32>
// WRONG-NEXT{LITERAL}: %0 = arith.subi %arg1, %arg3 : i32
// WRONG-NEXT{LITERAL}: %c1_i32 = arith.constant 1 : i32
// WRONG-NEXT{LITERAL}: %1 = arith.subi %arg4, %c1_i32 : i32
// WRONG-NEXT{LITERAL}: %2 = arith.addi %0, %1 : i32
// WRONG-NEXT{LITERAL}: %3 = arith.divui %2, %arg4 : i32
// WRONG-NEXT{LITERAL}: %c2_i32 = arith.constant 2 : i32
// WRONG-NEXT{LITERAL}: %4 = arith.remsi %3, %c2_i32 : i32
// WRONG-NEXT{LITERAL}: %5 = arith.subi %3, %4 : i32
// WRONG-NEXT{LITERAL}: %6 = arith.muli %5, %arg4 : i32
// WRONG-NEXT{LITERAL}: %7 = arith.addi %arg3, %6 : i32
// WRONG-NEXT{LITERAL}: %8 = arith.muli %arg4, %c2_i32 : i32
// WRONG-NEXT{LITERAL}: %9 = scf.for %arg5 = %arg3 to %7 step %8 iter_args(%arg6 = %cst) -> (tensor<2x2xf32>)  : i32 {
// WRONG-NEXT{LITERAL}: %15 = tt.splat %arg2 : !tt.ptr<f32> -> tensor<2x2x!tt.ptr<f32>>
// WRONG-NEXT{LITERAL}: %16 = tt.load %15 : tensor<2x2x!tt.ptr<f32>>
// WRONG-NEXT{LITERAL}: %17 = arith.cmpf ogt, %16, %16 : tensor<2x2xf32>
// WRONG-NEXT{LITERAL}: %18 = arith.select %17, %arg6, %16 : tensor<2x2xi1>, tensor<2x2xf32>
// WRONG-NEXT{LITERAL}: %19 = tt.splat %arg2 : !tt.ptr<f32> -> tensor<2x2x!tt.ptr<f32>>
// WRONG-NEXT{LITERAL}: %20 = tt.load %19 : tensor<2x2x!tt.ptr<f32>>
// WRONG-NEXT{LITERAL}: %21 = arith.cmpf ogt, %20, %20 : tensor<2x2xf32>
// WRONG-NEXT{LITERAL}: %22 = arith.select %21, %18, %20 : tensor<2x2xi1>, tensor<2x2xf32>
// WRONG-NEXT{LITERAL}: scf.yield %22 : tensor<2x2xf32>
// WRONG-NEXT{LITERAL}: } {tt.num_stages = 2 : i32}
// WRONG-NEXT{LITERAL}: %10 = scf.for %arg5 = %7 to %arg1 step %arg4 iter_args(%arg6 = %9) -> (tensor<2x2xf32>)  : i32 {
// WRONG-NEXT{LITERAL}: %15 = tt.splat %arg2 : !tt.ptr<f32> -> tensor<2x2x!tt.ptr<f32>>
// WRONG-NEXT{LITERAL}: %16 = tt.load %15 : tensor<2x2x!tt.ptr<f32>>
// WRONG-NEXT{LITERAL}: %17 = arith.cmpf ogt, %16, %16 : tensor<2x2xf32>
// WRONG-NEXT{LITERAL}: %18 = arith.select %17, %arg6, %16 : tensor<2x2xi1>, tensor<2x2xf32>
// WRONG-NEXT{LITERAL}: scf.yield %18 : tensor<2x2xf32>
// WRONG-NEXT{LITERAL}: } {tt.num_stages = 1 : i32}
// WRONG-NEXT{LITERAL}: %11 = tt.reshape %10 : tensor<2x2xf32> -> tensor<4xf32>
// WRONG-NEXT{LITERAL}: %12 = tt.make_range {end = 4 : i32, start = 0 : i32} : tensor<4xi32>
// WRONG-NEXT{LITERAL}: %13 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<4x!tt.ptr<f32>>
// WRONG-NEXT{LITERAL}: %14 = tt.addptr %13, %12 : tensor<4x!tt.ptr<f32>>, tensor<4xi32>
// WRONG-NEXT{LITERAL}: tt.store %14, %11 : tensor<4x!tt.ptr<f32>>
// WRONG-NEXT{LITERAL}: tt.return
// WRONG-NEXT{LITERAL}: }

module {
  tt.func public @kernel(%arg0: !tt.ptr<f32>, %arg1: i32, %arg2: !tt.ptr<f32>, %arg3: i32, %arg4: i32) attributes {noinline = false} {
    %cst = arith.constant dense<1.000000e+00> : tensor<2x2xf32>
    %0 = scf.for %arg5 = %arg3 to %arg1 step %arg4 iter_args(%arg6 = %cst) -> (tensor<2x2xf32>)  : i32 {
      %5 = tt.splat %arg2 : !tt.ptr<f32> -> tensor<2x2x!tt.ptr<f32>>
      %6 = tt.load %5 : tensor<2x2x!tt.ptr<f32>>
      %7 = arith.cmpf ogt, %6, %6 : tensor<2x2xf32>
      %8 = arith.select %7, %arg6, %6 : tensor<2x2xi1>, tensor<2x2xf32>
      scf.yield %8 : tensor<2x2xf32>
    } {tt.loop_unroll_factor = 2 : i32, tt.num_stages = 2 : i32}
    %1 = tt.reshape %0 : tensor<2x2xf32> -> tensor<4xf32>
    %2 = tt.make_range {end = 4 : i32, start = 0 : i32} : tensor<4xi32>
    %3 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<4x!tt.ptr<f32>>
    %4 = tt.addptr %3, %2 : tensor<4x!tt.ptr<f32>>, tensor<4xi32>
    tt.store %4, %1 : tensor<4x!tt.ptr<f32>>
    tt.return
  }
}
