// TEST addf
// LET %a : 4xf32 = 1 -0 16777216 inf
// LET %b : 4xf32 = 2 -0 1 -inf
%r = arith.addf %a, %b : tensor<4xf32>
// EXPECT %r : 4xf32 = 3 -0 16777216 nan

// TEST subf
// LET %a : 4xf16 = 1 0 65504 nan
// LET %b : 4xf16 = 2 0 -16 1
%r = arith.subf %a, %b : tensor<4xf16>
// EXPECT %r : 4xf16 = -1 0 inf nan

// TEST mulf
// LET %a : 4xbf16 = 3 -0 inf 1.0078125
// LET %b : 4xbf16 = 5 2 0 1.0078125
%r = arith.mulf %a, %b : tensor<4xbf16>
// EXPECT %r : 4xbf16 = 15 -0 nan 1.015625

// TEST negf
// LET %a : 4xf32 = 1 -0 nan inf
%r = arith.negf %a : tensor<4xf32>
// EXPECT %r : 4xf32 = -1 0 nan -inf

// TEST absf
// LET %a : 4xf64 = -1 -0 nan -inf
%r = math.absf %a : tensor<4xf64>
// EXPECT %r : 4xf64 = 1 0 nan inf

// TEST maximumf
// LET %a : 4xf32 = 1 -0 nan inf
// LET %b : 4xf32 = 2 0 3 -inf
%r = arith.maximumf %a, %b : tensor<4xf32>
// EXPECT %r : 4xf32 = 2 0 nan inf

// TEST minimumf
// LET %a : 4xf32 = 1 -0 nan inf
// LET %b : 4xf32 = 2 0 3 -inf
%r = arith.minimumf %a, %b : tensor<4xf32>
// EXPECT %r : 4xf32 = 1 -0 nan -inf

// TEST maxnumf
// LET %a : 4xf32 = 1 -0 nan inf
// LET %b : 4xf32 = 2 0 3 -inf
%r = arith.maxnumf %a, %b : tensor<4xf32>
// EXPECT %r : 4xf32 = 2 -0..0 3 inf

// TEST minnumf
// LET %a : 4xf32 = 1 -0 nan inf
// LET %b : 4xf32 = 2 0 3 -inf
%r = arith.minnumf %a, %b : tensor<4xf32>
// EXPECT %r : 4xf32 = 1 -0..0 3 -inf

// TEST ordered_less
// LET %a : 4xf32 = 1 -0 nan inf
// LET %b : 4xf32 = 2 0 3 -inf
%r = arith.cmpf olt, %a, %b : tensor<4xf32>
// EXPECT %r : 4xi1 = 1 0 0 0

// TEST unordered_unequal
// LET %a : 4xf32 = 1 -0 nan inf
// LET %b : 4xf32 = 2 0 3 -inf
%r = arith.cmpf une, %a, %b : tensor<4xf32>
// EXPECT %r : 4xi1 = 1 0 1 1

// TEST unordered
// LET %a : 4xf32 = 1 -0 nan inf
// LET %b : 4xf32 = 2 0 3 -inf
%r = arith.cmpf uno, %a, %b : tensor<4xf32>
// EXPECT %r : 4xi1 = 0 0 1 0

// TEST unordered_at_most
// LET %a : 4xf32 = 1 -0 nan inf
// LET %b : 4xf32 = 2 0 3 -inf
%r = arith.cmpf ule, %a, %b : tensor<4xf32>
// EXPECT %r : 4xi1 = 1 1 1 0

// TEST clampf
// LET %x : 4xf32 = -5 0.5 5 nan
// LET %low : 4xf32 = -1
// LET %high : 4xf32 = 1
%r = tt.clampf %x, %low, %high, propagateNan = all : tensor<4xf32>
// EXPECT %r : 4xf32 = -1 0.5 1 nan
%s = tt.clampf %x, %low, %high, propagateNan = none : tensor<4xf32>
// EXPECT %s : 4xf32 = -1 0.5 1 -1..1

// TEST multiply_and_add_may_fuse
// LET %a : f32 = 4097
// LET %c : f32 = 16785408
%p = arith.mulf %a, %a : f32
// EXPECT %p : f32 = 16785408
%r = arith.subf %p, %c : f32
// EXPECT %r : f32 = 0..1

// TEST a_fused_product_that_underflows_keeps_its_sign
// LET %a : f64 = -1e-200
// LET %b : f64 = 1e-200
// LET %zero : f64 = 0
%p = arith.mulf %a, %b : f64
%r = arith.addf %p, %zero : f64
%bits = arith.bitcast %r : f64 to i64
// LET %none : i64 = 0
%isNegative = arith.cmpi slt, %bits, %none : i64
// EXPECT %isNegative : i1 = any

// TEST separate_additions_keep_their_order
// LET %big : f32 = 1e8
// LET %one : f32 = 1
%s = arith.addf %big, %one : f32
%r = arith.subf %s, %big : f32
// EXPECT %r : f32 = 0

// TEST an_open_comparison_allows_both_sides
// LET %six : f32 = 6
// LET %three : f32 = 3
// LET %two : f32 = 2
// LET %a : i32 = 10
// LET %b : i32 = 12
%q = arith.divf %six, %three : f32
%open = arith.cmpf olt, %q, %two : f32
%r = arith.select %open, %a, %b : i32
// EXPECT %r : i32 = 10..12
%sure = arith.cmpf olt, %q, %three : f32
%s = arith.select %sure, %a, %b : i32
// EXPECT %s : i32 = 10
