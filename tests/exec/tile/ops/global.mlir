!pointers = tensor<4x!tt.ptr<i32>>
!columns = tensor<8x2x!tt.ptr<i32>>
!block = !tt.ptr<tensor<2x2xf32>>
!descriptor = !tt.tensordesc<tensor<1x4xi32>>

tt.func private @at(%base: !tt.ptr<i32>, %offsets: tensor<4xi32>) -> !pointers {
  %all = tt.splat %base : !tt.ptr<i32> -> !pointers
  %moved = tt.addptr %all, %offsets : !pointers, tensor<4xi32>
  tt.return %moved : !pointers
}

tt.func private @columns(%base: !tt.ptr<i32>, %offsets: tensor<8x2xi32>) -> !columns {
  %all = tt.splat %base : !tt.ptr<i32> -> !columns
  %moved = tt.addptr %all, %offsets : !columns, tensor<8x2xi32>
  tt.return %moved : !columns
}

tt.func private @describe(%base: !tt.ptr<i32>) -> !descriptor {
  %rows = arith.constant 2 : i32
  %columns = arith.constant 3 : i32
  %pitch = arith.constant 4 : i64
  %one = arith.constant 1 : i64
  %d = tt.make_tensor_descriptor %base, [%rows, %columns], [%pitch, %one] : !tt.ptr<i32>, !descriptor
  tt.return %d : !descriptor
}

// TEST masks
// BUFFER %p : i32 = 10 11 12
// LET %offsets : 4xi32 = 2 0 1 99
// LET %mask : 4xi1 = 1 1 0 0
%all = tt.call @at(%p, %offsets) : (!tt.ptr<i32>, tensor<4xi32>) -> !pointers
%r = tt.load %all, %mask, %offsets : !pointers
// EXPECT %r : 4xi32 = 12 10 1 99
tt.store %all, %offsets, %mask : !pointers
// AFTER %p = 0 11 2

// TEST a_masked_load_with_no_other_is_undefined
// BUFFER %p : i32 = 1
%false = arith.constant false
%r = tt.load %p, %false : !tt.ptr<i32>
// EXPECT %r : i32 = 0
// FAULT an undefined value is stored

// TEST out_of_bounds
// BUFFER %p : i32 = 1 2 3
// LET %offsets : 4xi32 = 0 1 2 3
%all = tt.call @at(%p, %offsets) : (!tt.ptr<i32>, tensor<4xi32>) -> !pointers
tt.store %all, %offsets : !pointers
// FAULT out of bounds: writes 4 bytes at offset 12

// TEST a_store_that_lacks_its_loads_mask_is_out_of_bounds
// BUFFER %p : i32 = 1 2 3
// LET %offsets : 4xi32 = 0 1 2 3
// LET %inside : 4xi1 = 1 1 1 0
%all = tt.call @at(%p, %offsets) : (!tt.ptr<i32>, tensor<4xi32>) -> !pointers
%loaded = tt.load %all, %inside : !pointers
tt.store %all, %loaded : !pointers
// FAULT out of bounds: writes 4 bytes at offset 12

// TEST atomics 2
// BUFFER %sums : i32 = 0 100
// BUFFER %peaks : i32 = 5 5
// LET %offsets : 4xi32 = 0 0 0 1
// LET %values : 4xi32 = 1 2 3 -4
%s = tt.call @at(%sums, %offsets) : (!tt.ptr<i32>, tensor<4xi32>) -> !pointers
%0 = tt.atomic_rmw add, relaxed, gpu, %s, %values : (!pointers, tensor<4xi32>) -> tensor<4xi32>
// AFTER %sums = 12 92
%p = tt.call @at(%peaks, %offsets) : (!tt.ptr<i32>, tensor<4xi32>) -> !pointers
%1 = tt.atomic_rmw umax, relaxed, gpu, %p, %values : (!pointers, tensor<4xi32>) -> tensor<4xi32>
// AFTER %peaks = 5 -4

// TEST a_block_may_wait_for_a_later_one 3
// BUFFER %turn : i32 = 2
// LET %one : i32 = 1
%me = tt.get_program_id x : i32
%next = arith.subi %me, %one : i32
scf.while : () -> () {
  %was = tt.atomic_cas acq_rel, gpu, %turn, %me, %next : (!tt.ptr<i32>, i32, i32) -> i32
  %waiting = arith.cmpi ne, %was, %me : i32
  scf.condition(%waiting)
} do { scf.yield }
// AFTER %turn = -1

// TEST block_pointers
// BUFFER %p : f32 = 1 2 3 4 5 6
// LET %two : i64 = 2
// LET %three : i64 = 3
// LET %one : i64 = 1
// LET %start : i32 = 0
// LET %step : i32 = 2
%b = tt.make_tensor_ptr %p, [%two, %three], [%three, %one], [%start, %start] {order = array<i32: 1, 0>} : !block
%moved = tt.advance %b, [%start, %step] : !block
%r = tt.load %moved {boundaryCheck = array<i32: 1>, padding = 2 : i32} : !block
// EXPECT %r : 2x2xf32 = 3 nan 6 nan
tt.store %b, %r : !block
// AFTER %p = 3 nan 3 6 nan 6

// TEST descriptors_clip_at_the_tensors_edge
// BUFFER %p : i32 = 1 2 3 4 5 6 7 8
// LET %zero : i32 = 0
// LET %one : i32 = 1
%d = tt.call @describe(%p) : (!tt.ptr<i32>) -> !descriptor
%r = tt.descriptor_load %d[%one, %zero] : !descriptor -> tensor<1x4xi32>
// EXPECT %r : 1x4xi32 = 5 6 7 0
tt.descriptor_store %d[%zero, %zero], %r : !descriptor, tensor<1x4xi32>
tt.descriptor_reduce add, %d[%one, %zero], %r : !descriptor, tensor<1x4xi32>
// AFTER %p = 5 6 7 4 10 12 14 8

// TEST descriptors_gather_and_scatter_rows
// BUFFER %p : i32 = 1 2 3 4 5 6 7 8
// LET %zero : i32 = 0
// LET %from : 2xi32 = 1 -1
// LET %to : 2xi32 = 0 1
%d = tt.call @describe(%p) : (!tt.ptr<i32>) -> !descriptor
%r = tt.descriptor_gather %d[%from, %zero] : (!descriptor, tensor<2xi32>, i32) -> tensor<2x4xi32>
gpu.barrier
tt.descriptor_scatter %d[%to, %zero], %r : !descriptor, tensor<2xi32>, i32, tensor<2x4xi32>
// AFTER %p = 5 6 7 4 0 0 0 8

// TEST elements_that_store_to_one_address_race
// BUFFER %p : i32 = 9
// LET %values : 4xi32 = 0 5 2 0
%same = tt.splat %p : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>>
tt.store %same, %values : tensor<4x!tt.ptr<i32>>
// FAULT writes %p[0], which another element gives another value

// TEST blocks_that_store_to_one_address_race 3
// BUFFER %p : i32 = 9
// LET %one : i32 = 1
%block = tt.get_program_id x : i32
%odd = arith.andi %block, %one : i32
tt.store %p, %odd : !tt.ptr<i32>
// FAULT writes %p[0], which block 0 gives another value

// TEST atomic_load_and_store
// BUFFER %p : i32 = 7
// BUFFER %q : i32 = 0
// LET %no : i1 = 0
tt.grid_dependency_wait
%x = tt.atomic_load acquire, gpu, %p : (!tt.ptr<i32>) -> i32
tt.atomic_store release, gpu, %q, %x : !tt.ptr<i32>
%twice = arith.addi %x, %x : i32
tt.atomic_store relaxed, cta, %p, %twice, %no : !tt.ptr<i32>
tt.grid_dependency_launch_dependents
// AFTER %p = 7
// AFTER %q = 7

// TEST a_poll_waits_for_a_later_block 2
// BUFFER %flag : i32 = 0
// BUFFER %p : i32 = 0
// LET %one : i32 = 1
%block = tt.get_program_id x : i32
%isLast = arith.cmpi eq, %block, %one : i32
scf.if %isLast {
  tt.atomic_store release, gpu, %flag, %one : !tt.ptr<i32>
} else {
  %seen = tt.atomic_poll acquire, gpu, %flag, %one : !tt.ptr<i32>, i32 -> i1
  %wide = arith.extui %seen : i1 to i32
  tt.store %p, %wide : !tt.ptr<i32>
}
// AFTER %p = 1

// TEST a_poll_times_out_for_each_element
// BUFFER %flag : i32 = 4
// LET %expected : 2xi32 = 4 5
// LET %time : i64 = 3
%flags = tt.splat %flag : !tt.ptr<i32> -> tensor<2x!tt.ptr<i32>>
%seen = tt.atomic_poll relaxed, gpu, %flags, %expected timeout %time : tensor<2x!tt.ptr<i32>>, tensor<2xi32> -> tensor<2xi1>
%r = arith.extui %seen : tensor<2xi1> to tensor<2xi32>
// EXPECT %r : 2xi32 = 1 0

// TEST a_pointer_to_constants
// BUFFER %p : i32 = 7
%constant = tt.bitcast %p : !tt.ptr<i32> -> !tt.ptr<i32, "constant">
%r = tt.load %constant : !tt.ptr<i32, "constant">
// EXPECT %r : i32 = 7

// TEST tma_loads_at_a_negative_row sm_90
// BUFFER %p : i32 = 1 2 3 4 5 6 7 8
// LET %zero : i32 = 0
// LET %before : i32 = -1
%d = tt.call @describe(%p) : (!tt.ptr<i32>) -> !descriptor
%r = tt.descriptor_load %d[%before, %zero] : !descriptor -> tensor<1x4xi32>
// EXPECT %r : 1x4xi32 = 0 0 0 0

// TEST tma_never_stores_at_a_negative_row sm_90
// BUFFER %p : i32 = 1 2 3 4 5 6 7 8
// LET %zero : i32 = 0
// LET %before : i32 = -1
// LET %r : 1x4xi32 = 1 2 3 4
%d = tt.call @describe(%p) : (!tt.ptr<i32>) -> !descriptor
tt.descriptor_store %d[%before, %zero], %r : !descriptor, tensor<1x4xi32>
// FAULT negative coordinate -1

// TEST tma_starts_at_a_multiple_of_16_bytes sm_90
// BUFFER %p : i32 = 1 2 3 4 5 6 7 8
// LET %one : i32 = 1
%d = tt.call @describe(%p) : (!tt.ptr<i32>) -> !descriptor
%r = tt.descriptor_load %d[%one, %one] : !descriptor -> tensor<1x4xi32>
// FAULT multiple of 16 bytes

// TEST a_tile_whose_columns_are_in_order
// BUFFER %p : i32 = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14
// BUFFER %q : i32 = 9 9 9 9 9 9 9 9 9 9 9 9 9 9 9 9
// LET %at : 8x2xi32 = 0 8 1 9 2 10 3 11 4 12 5 13 6 14 7 15
// LET %end : 8x2xi32 = 15
// LET %other : 8x2xi32 = 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 -1
%mask = arith.cmpi slt, %at, %end : tensor<8x2xi32>
%from = tt.call @columns(%p, %at) : (!tt.ptr<i32>, tensor<8x2xi32>) -> !columns
%to = tt.call @columns(%q, %at) : (!tt.ptr<i32>, tensor<8x2xi32>) -> !columns
%x = tt.load %from, %mask, %other : !columns
// EXPECT %x : 8x2xi32 = 0 8 1 9 2 10 3 11 4 12 5 13 6 14 7 -1
tt.store %to, %x, %mask : !columns
// AFTER %q = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 9

// TEST columns_that_leave_the_buffer
// BUFFER %p : i32 = 0 1 2 3 4 5 6
// LET %at : 8x2xi32 = 0 8 1 9 2 10 3 11 4 12 5 13 6 14 7 15
%from = tt.call @columns(%p, %at) : (!tt.ptr<i32>, tensor<8x2xi32>) -> !columns
%x = tt.load %from : !columns
// FAULT at offset 32 of

// TEST transposing_in_place_races
// BUFFER %p : i32 = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
// LET %at : 8x2xi32 = 0 8 1 9 2 10 3 11 4 12 5 13 6 14 7 15
// LET %rows : 8x2xi32 = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
%from = tt.call @columns(%p, %at) : (!tt.ptr<i32>, tensor<8x2xi32>) -> !columns
%to = tt.call @columns(%p, %rows) : (!tt.ptr<i32>, tensor<8x2xi32>) -> !columns
%x = tt.load %to : !columns
tt.store %from, %x : !columns
%y = tt.load %to : !columns
// FAULT another element

// TEST a_store_whose_address_is_not_fixed_may_land_last
// BUFFER %p : i32 = 9 9 9 9 9
// LET %powers : 4xf32 = 0 -200 0.9 1.2
// LET %values : 4xi32 = 5 6 7 8
%near = math.exp %powers : tensor<4xf32>
%at = arith.fptosi %near : tensor<4xf32> to tensor<4xi32>
%to = tt.call @at(%p, %at) : (!tt.ptr<i32>, tensor<4xi32>) -> !pointers
tt.store %to, %values : !pointers
// AFTER %p = any any 7 8 9
