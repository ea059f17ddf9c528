#blocked = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [1, 1], order = [0, 1], CGALayout = [[1, 0]]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [1, 1], order = [1, 0], CGALayout = [[0, 0]]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0], CGALayout = [[0]]}>
#loc2 = loc("kernel.ttgir":7:26)
#shared = #ttg.swizzled_shared<{vec = 8, perPhase = 8, maxPhase = 1, order = [0, 1], CGALayout = [[1, 0]]}>
#smem = #ttg.shared_memory
module attributes {ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, "ttg.num-ctas" = 2 : i32, "ttg.num-warps" = 1 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32, ttg.shared = 64 : i32, ttg.target = "cuda:90", ttg.tensor_memory_size = 0 : i32, "ttg.threads-per-warp" = 32 : i32, "ttg.total-num-warps" = 1 : i32, "ttng.two-ctas" = false} {
  tt.func public @kernel(%arg0: !tt.ptr<f32> loc("kernel.ttgir":7:26)) attributes {noinline = false, ttg.global_scratch_memory_alignment = 1 : i32, ttg.global_scratch_memory_size = 0 : i32, ttg.profile_scratch_memory_alignment = 1 : i32, ttg.profile_scratch_memory_size = 0 : i32} {
    %cst = arith.constant dense<-2.000000e+00> : tensor<2x16xf32, #blocked> loc(#loc3)
    %0 = ttg.local_alloc %cst {allocation.offset = 0 : i32} : (tensor<2x16xf32, #blocked>) -> !ttg.memdesc<2x16xf32, #shared, #smem> loc(#loc4)
    ttg.barrier local loc(#loc5)
    %1 = ttg.local_load %0 : !ttg.memdesc<2x16xf32, #shared, #smem> -> tensor<2x16xf32, #blocked1> loc(#loc5)
    %2 = tt.reshape %1 : tensor<2x16xf32, #blocked1> -> tensor<32xf32, #blocked2> loc(#loc6)
    %3 = tt.make_range {end = 32 : i32, start = 0 : i32} : tensor<32xi32, #blocked2> loc(#loc7)
    %4 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>, #blocked2> loc(#loc8)
    %5 = tt.addptr %4, %3 : tensor<32x!tt.ptr<f32>, #blocked2>, tensor<32xi32, #blocked2> loc(#loc9)
    tt.store %5, %2 : tensor<32x!tt.ptr<f32>, #blocked2> loc(#loc10)
    ttng.cluster_barrier loc(#loc11)
    tt.return loc(#loc11)
  } loc(#loc1)
} loc(#loc)
#loc = loc("kernel.ttgir":6:1)
#loc1 = loc("kernel.ttgir":7:3)
#loc3 = loc("kernel.ttgir":8:12)
#loc4 = loc("kernel.ttgir":9:10)
#loc5 = loc("kernel.ttgir":10:10)
#loc6 = loc("kernel.ttgir":11:10)
#loc7 = loc("kernel.ttgir":12:10)
#loc8 = loc("kernel.ttgir":13:10)
#loc9 = loc("kernel.ttgir":14:10)
#loc10 = loc("kernel.ttgir":15:5)
#loc11 = loc("kernel.ttgir":16:5)
