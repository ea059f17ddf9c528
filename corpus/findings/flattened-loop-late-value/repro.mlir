// RUN: triton-opt %s --tritongpu-fuse-nested-loops > %t
// RUN: FileCheck %s < %t
// RUN: not FileCheck %s --check-prefix=WRONG < %t
//
// `tritongpu-fuse-nested-loops` miscompiles a kernel: 0 instead of 1
//
// CHECK: @kernel
//
// This is the wrong code.
// WRONG: arith.subi %{{.*}}, %{{.*}} : i32
// WRONG: arith.cmpi eq, %{{.*}}, %{{.*}} : i32
// WRONG: arith.select %{{.*}}, %{{.*}}, %{{.*}} : i32
// WRONG: scf.yield %{{.*}}, %{{.*}}, %{{.*}}, %{{.*}}, %{{.*}}, %{{.*}}, %{{.*}}
// WRONG: scf.yield %{{.*}} : bf16
// WRONG-NOT: scf.yield

module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32, "ttng.two-ctas" = false} {
  tt.func public @kernel(%value3: i32, %value2: i32, %value: bf16, %n0: i32, %n1: i32, %out4: !tt.ptr<f32>) attributes {noinline = false} {
    %0 = scf.for %arg6 = %value2 to %n1 step %n0 iter_args(%arg7 = %value) -> (bf16)  : i32 {
      %1 = arith.extf %arg7 : bf16 to f32
      %2 = scf.for %arg8 = %value2 to %value3 step %value2 iter_args(%arg9 = %arg7) -> (bf16)  : i32 {
        %3 = arith.subf %arg7, %arg9 : bf16
        scf.yield %3 : bf16
      }
      tt.store %out4, %1 : !tt.ptr<f32>
      scf.yield %2 : bf16
    } {tt.flatten}
    tt.return
  }
}
