// RUN: triton-opt %s -split-input-file \
// RUN:   --pass-pipeline='builtin.module(cse, my-pass{level=2})' | FileCheck %s
#line = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
"builtin.module"() ({
  // CHECK-LABEL: @sums
  "tt.func"() <{function_type = (tensor<8xi32, #line>, i32, !ttg.memdesc<8xi32, #shared, #ttg.shared_memory, mutable>) -> tensor<8xi32, #line>, sym_name = "sums"}> ({
  ^bb0(%x: tensor<8xi32, #line>, %n: i32, %buffer: !ttg.memdesc<8xi32, #shared, #ttg.shared_memory, mutable>):
    %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %y = "scf.for"(%one, %n, %one, %x) ({
    ^bb0(%i: i32, %sum: tensor<8xi32, #line>):
      %made = "produce"(%i) : (i32) -> tensor<8xi32, #line>
      %next = "arith.addi"(%sum, %made) : (tensor<8xi32, #line>, tensor<8xi32, #line>) -> tensor<8xi32, #line>
      "use"(%next) : (tensor<8xi32, #line>) -> ()
      "scf.yield"(%next) : (tensor<8xi32, #line>) -> ()
    }) : (i32, i32, i32, tensor<8xi32, #line>) -> tensor<8xi32, #line>
    "tt.return"(%y) : (tensor<8xi32, #line>) -> ()
  }) : () -> ()
}) {"ttg.num-warps" = 4 : i32} : () -> ()

// -----

tt.func @other(%p: !tt.ptr<f32>) {
  // expected-error @+1 {{no such op}}
  "unheard.of"(%p) : (!tt.ptr<f32>) -> ()
  tt.return
}
