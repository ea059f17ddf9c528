// RUN: triton-opt %s --convert-triton-gpu-to-llvm='compute-capability=90 ptx-version=94' --canonicalize > %t
// RUN: FileCheck %s < %t
// RUN: not FileCheck %s --check-prefix=WRONG < %t
//
// `convert-triton-gpu-to-llvm` causes a race in `ttg.local_alloc`
//
// CHECK: @kernel
//
// This is the wrong code.
// WRONG: llvm.and %{{.*}}, %{{.*}} : i32
// WRONG: llvm.icmp "eq" %{{.*}}, %{{.*}} : i32
// WRONG: llvm.inline_asm has_side_effects asm_dialect = att operand_attrs = [] "@$2 st.global.b32 [ $1 + 0 ], { $0 };", "r,l,b" %{{.*}}, %{{.*}}, %{{.*}}
// WRONG: nvvm.cluster.arrive {aligned}
// WRONG: nvvm.cluster.wait {aligned}
// WRONG-NOT: nvvm.cluster.wait

#blocked = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [1, 1], order = [0, 1], CGALayout = [[1, 0]]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [1, 1], order = [1, 0], CGALayout = [[0, 0]]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0], CGALayout = [[0]]}>
#shared = #ttg.swizzled_shared<{vec = 8, perPhase = 8, maxPhase = 1, order = [0, 1], CGALayout = [[1, 0]]}>
#smem = #ttg.shared_memory
module attributes {ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, "ttg.num-ctas" = 2 : i32, "ttg.num-warps" = 1 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32, ttg.shared = 64 : i32, ttg.target = "cuda:90", ttg.tensor_memory_size = 0 : i32, "ttg.threads-per-warp" = 32 : i32, "ttg.total-num-warps" = 1 : i32, "ttng.two-ctas" = false} {
  tt.func public @kernel(%output: !tt.ptr<f32>) attributes {noinline = false, ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32} {
    %cst = arith.constant dense<-2.000000e+00> : tensor<2x16xf32, #blocked>
    %0 = ttg.local_alloc %cst {allocation.offset = 0 : i32} : (tensor<2x16xf32, #blocked>) -> !ttg.memdesc<2x16xf32, #shared, #smem>
    ttg.barrier local
    %1 = ttg.local_load %0 : !ttg.memdesc<2x16xf32, #shared, #smem> -> tensor<2x16xf32, #blocked1>
    %2 = tt.reshape %1 : tensor<2x16xf32, #blocked1> -> tensor<32xf32, #blocked2>
    %3 = tt.make_range {end = 32 : i32, start = 0 : i32} : tensor<32xi32, #blocked2>
    %4 = tt.splat %output : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>, #blocked2>
    %5 = tt.addptr %4, %3 : tensor<32x!tt.ptr<f32>, #blocked2>, tensor<32xi32, #blocked2>
    tt.store %5, %2 : tensor<32x!tt.ptr<f32>, #blocked2>
    ttng.cluster_barrier
    tt.return
  }
}
