// RUN: triton-opt %s --convert-triton-amdgpu-to-llvm='ftz=true gfx-arch=gfx942' > %t
// RUN: FileCheck %s < %t
// RUN: not FileCheck %s --check-prefix=WRONG < %t
//
// `convert-triton-amdgpu-to-llvm` miscompiles a kernel: 0 instead of 47
//
// CHECK: @kernel
//
// This is the wrong code.
// WRONG: llvm.select %{{.*}}, %{{.*}}, %{{.*}} : i1, i32
// WRONG: rocdl.raw.ptr.buffer.load %{{.*}}, %{{.*}}, %{{.*}}, 0 : vector<2xi32>
// WRONG: llvm.mul %{{.*}}, %{{.*}} : i32
// WRONG: llvm.select %{{.*}}, %{{.*}}, %{{.*}} : i1, i32
// WRONG: rocdl.raw.ptr.buffer.load %{{.*}}, %{{.*}}, %{{.*}}, 0 : vector<2xi32>
// WRONG-COUNT-2: rocdl.raw.ptr.buffer.load
// WRONG-NOT: rocdl.raw.ptr.buffer.load

#blocked = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 64], warpsPerCTA = [1, 1], order = [1, 0]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 64], warpsPerCTA = [1, 1], order = [1, 0]}>
module attributes {ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, "ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32, ttg.shared = 16 : i32, ttg.target = "hip:gfx942", "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @kernel(%in0: !tt.ptr<i32>, %sums3: !tt.ptr<i32>) attributes {noinline = false, ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32} {
    %0 = tt.make_range {end = 256 : i32, start = 0 : i32} : tensor<256xi32, #blocked>
    %1 = tt.reshape %0 : tensor<256xi32, #blocked> -> tensor<4x64xi32, #blocked1>
    %2 = ttg.convert_layout %1 : tensor<4x64xi32, #blocked1> -> tensor<4x64xi32, #blocked2>
    %3 = amdg.buffer_load %in0[%2] {contiguity = 2 : i32} : !tt.ptr<i32> -> tensor<4x64xi32, #blocked2>
    %4 = "tt.reduce"(%3) <{axis = 1 : i32}> ({
    ^bb0(%arg2: i32, %arg3: i32):
      %8 = arith.addi %arg2, %arg3 : i32
      tt.reduce.return %8 : i32
    }) : (tensor<4x64xi32, #blocked2>) -> tensor<4xi32, #ttg.slice<{dim = 1, parent = #blocked2}>>
    %5 = ttg.convert_layout %4 {allocation.offset = 0 : i32, allocation.size = 16 : i32} : tensor<4xi32, #ttg.slice<{dim = 1, parent = #blocked2}>> -> tensor<4xi32, #blocked>
    %6 = tt.splat %sums3 : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>, #blocked>
    %7 = tt.atomic_rmw max, acq_rel, gpu, %6, %5 : (tensor<4x!tt.ptr<i32>, #blocked>, tensor<4xi32, #blocked>) -> tensor<4xi32, #blocked>
    tt.return
  }
}
