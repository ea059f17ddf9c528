// RUN: triton-opt %s --pass-pipeline='builtin.module(tritongpu-combine-tensor-select-and-if,tritongpu-allocate-warp-groups{instrumented=false},convert-scf-to-cf{allow-pattern-rollback=true},gluon-inline,allocate-shared-memory-nv{compute-capability=90 ptx-version=94},triton-tensor-memory-allocation,triton-nvidia-gpu-proxy-fence-insertion{compute-capability=90},triton-nvidia-gpu-tmem-barrier-insertion,triton-nvidia-gpu-membar{compute-capability=90 ptx-version=94},triton-nvidia-gpu-tmem-wait-insertion,triton-nvidia-gpu-cluster-barrier-mbar-allocator,tritongpu-global-scratch-memory-allocation,convert-triton-gpu-to-llvm{compute-capability=90 ptx-version=94},initialize-ws-cluster-barriers{compute-capability=90 ptx-version=94},llvm.func(canonicalize-llvm-ir),cse,convert-warp-specialize-to-llvm,convert-nv-gpu-to-llvm,canonicalize{cse-between-iterations=false max-iterations=10 max-num-rewrites=-1 region-simplify=normal test-convergence=false top-down=true},cse,symbol-dce,convert-nvvm-to-llvm,enable-line-info)' | FileCheck %s
// END.
//
// Triton 3.9.0, sm_90: diverges at llir (value), in convert-triton-gpu-to-llvm
// output: 1 of 32 elements; output[31] is 0, expected -0
//
// CHECK: kernel
//
// The output is wrong: add checks for the right one once it is fixed.

#blocked = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32, "ttng.two-ctas" = false} {
  tt.func public @kernel(%arg0: !tt.ptr<f32>, %arg1: i32, %arg2: i32, %arg3: !tt.ptr<f32>, %arg4: i32) attributes {noinline = false} {
    %cst = arith.constant dense<30> : tensor<32xi32, #blocked>
    %cst_0 = arith.constant dense<-0.000000e+00> : tensor<32xf32, #blocked>
    %c-1_i32 = arith.constant -1 : i32
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %c2_i32 = arith.constant 2 : i32
    %0 = tt.make_range {end = 32 : i32, start = 0 : i32} : tensor<32xi32, #blocked>
    %1 = arith.cmpi sle, %0, %cst : tensor<32xi32, #blocked>
    %2 = tt.splat %arg3 : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>, #blocked>
    %3 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>, #blocked>
    %4 = tt.addptr %3, %0 : tensor<32x!tt.ptr<f32>, #blocked>, tensor<32xi32, #blocked>
    %5 = ttg.local_alloc : () -> !ttg.memdesc<2x32xf32, #shared, #smem, mutable>
    %6 = arith.cmpi slt, %arg1, %arg2 : i32
    %7 = ttg.memdesc_index %5[%c0_i32] : !ttg.memdesc<2x32xf32, #shared, #smem, mutable> -> !ttg.memdesc<32xf32, #shared, #smem, mutable>
    %8 = tt.splat %6 : i1 -> tensor<32xi1, #blocked>
    %9 = arith.andi %8, %1 : tensor<32xi1, #blocked>
    %10 = ttg.async_copy_global_to_local %2, %7 mask %9 other %cst_0 : tensor<32x!tt.ptr<f32>, #blocked> -> <32xf32, #shared, #smem, mutable>
    %11 = ttg.async_commit_group tokens %10
    %12 = arith.addi %arg1, %arg4 : i32
    %13 = arith.cmpi slt, %12, %arg2 : i32
    %14 = ttg.memdesc_index %5[%c1_i32] : !ttg.memdesc<2x32xf32, #shared, #smem, mutable> -> !ttg.memdesc<32xf32, #shared, #smem, mutable>
    %15 = tt.splat %13 : i1 -> tensor<32xi1, #blocked>
    %16 = arith.andi %15, %1 : tensor<32xi1, #blocked>
    %17 = ttg.async_copy_global_to_local %2, %14 mask %16 other %cst_0 : tensor<32x!tt.ptr<f32>, #blocked> -> <32xf32, #shared, #smem, mutable>
    %18 = ttg.async_commit_group tokens %17
    %19:4 = scf.for %arg5 = %arg1 to %arg2 step %arg4 iter_args(%arg6 = %c1_i32, %arg7 = %c-1_i32, %arg8 = %11, %arg9 = %18) -> (i32, i32, !ttg.async.token, !ttg.async.token)  : i32 {
      %21 = arith.muli %arg4, %c2_i32 : i32
      %22 = arith.subi %arg2, %21 : i32
      %23 = arith.cmpi slt, %arg5, %22 : i32
      %24 = arith.addi %arg7, %c1_i32 : i32
      %25 = arith.cmpi sge, %24, %c2_i32 : i32
      %26 = arith.select %25, %c0_i32, %24 : i32
      %27 = ttg.async_wait %arg8 {num = 1 : i32}
      %28 = ttg.memdesc_index %5[%26] : !ttg.memdesc<2x32xf32, #shared, #smem, mutable> -> !ttg.memdesc<32xf32, #shared, #smem, mutable>
      %29 = ttg.local_load %28 token %27 : !ttg.memdesc<32xf32, #shared, #smem, mutable> -> tensor<32xf32, #blocked>
      tt.store %4, %29 : tensor<32x!tt.ptr<f32>, #blocked>
      %30 = arith.addi %arg6, %c1_i32 : i32
      %31 = arith.cmpi sge, %30, %c2_i32 : i32
      %32 = arith.select %31, %c0_i32, %30 : i32
      %33 = ttg.memdesc_index %5[%32] : !ttg.memdesc<2x32xf32, #shared, #smem, mutable> -> !ttg.memdesc<32xf32, #shared, #smem, mutable>
      %34 = tt.splat %23 : i1 -> tensor<32xi1, #blocked>
      %35 = arith.andi %34, %1 : tensor<32xi1, #blocked>
      %36 = ttg.async_copy_global_to_local %2, %33 mask %35 other %cst_0 : tensor<32x!tt.ptr<f32>, #blocked> -> <32xf32, #shared, #smem, mutable>
      %37 = ttg.async_commit_group tokens %36
      scf.yield %32, %26, %arg9, %37 : i32, i32, !ttg.async.token, !ttg.async.token
    } {tt.num_stages = 3 : i32}
    %20 = ttg.async_wait {num = 0 : i32}
    ttg.local_dealloc %5 : !ttg.memdesc<2x32xf32, #shared, #smem, mutable>
    tt.return
  }
}
