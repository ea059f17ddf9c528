#blocked = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 64], warpsPerCTA = [1, 1], order = [1, 0]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 64], warpsPerCTA = [1, 1], order = [1, 0]}>
#loc2 = loc("kernel.ttgir":5:26)
#loc3 = loc("kernel.ttgir":5:46)
#loc9 = loc("kernel.ttgir":11:10)
#loc10 = loc("kernel.ttgir":11:22)
module attributes {ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, "ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32, ttg.shared = 16 : i32, ttg.target = "hip:gfx942", "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @kernel(%arg0: !tt.ptr<i32> loc("kernel.ttgir":5:26), %arg1: !tt.ptr<i32> loc("kernel.ttgir":5:46)) attributes {noinline = false, ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32} {
    %0 = tt.make_range {end = 256 : i32, start = 0 : i32} : tensor<256xi32, #blocked> loc(#loc4)
    %1 = tt.reshape %0 : tensor<256xi32, #blocked> -> tensor<4x64xi32, #blocked1> loc(#loc5)
    %2 = ttg.convert_layout %1 : tensor<4x64xi32, #blocked1> -> tensor<4x64xi32, #blocked2> loc(#loc6)
    %3 = amdg.buffer_load %arg0[%2] {contiguity = 2 : i32} : !tt.ptr<i32> -> tensor<4x64xi32, #blocked2> loc(#loc7)
    %4 = "tt.reduce"(%3) <{axis = 1 : i32}> ({
    ^bb0(%arg2: i32 loc("kernel.ttgir":11:10), %arg3: i32 loc("kernel.ttgir":11:22)):
      %8 = arith.addi %arg2, %arg3 : i32 loc(#loc11)
      tt.reduce.return %8 : i32 loc(#loc12)
    }) : (tensor<4x64xi32, #blocked2>) -> tensor<4xi32, #ttg.slice<{dim = 1, parent = #blocked2}>> loc(#loc8)
    %5 = ttg.convert_layout %4 {allocation.offset = 0 : i32, allocation.size = 16 : i32} : tensor<4xi32, #ttg.slice<{dim = 1, parent = #blocked2}>> -> tensor<4xi32, #blocked> loc(#loc13)
    %6 = tt.splat %arg1 : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>, #blocked> loc(#loc14)
    %7 = tt.atomic_rmw max, acq_rel, gpu, %6, %5 : (tensor<4x!tt.ptr<i32>, #blocked>, tensor<4xi32, #blocked>) -> tensor<4xi32, #blocked> loc(#loc15)
    tt.return loc(#loc16)
  } loc(#loc1)
} loc(#loc)
#loc = loc("kernel.ttgir":4:1)
#loc1 = loc("kernel.ttgir":5:3)
#loc4 = loc("kernel.ttgir":6:10)
#loc5 = loc("kernel.ttgir":7:10)
#loc6 = loc("kernel.ttgir":8:10)
#loc7 = loc("kernel.ttgir":9:10)
#loc8 = loc("kernel.ttgir":10:10)
#loc11 = loc("kernel.ttgir":12:12)
#loc12 = loc("kernel.ttgir":13:7)
#loc13 = loc("kernel.ttgir":15:10)
#loc14 = loc("kernel.ttgir":16:10)
#loc15 = loc("kernel.ttgir":17:10)
#loc16 = loc("kernel.ttgir":18:5)
