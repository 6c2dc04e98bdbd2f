// The modulus is added first, so that the difference is never negative.
// CHECK-LABEL: @difference
// CHECK-SAME: (%[[A:.*]]: i64, %[[B:.*]]: i64) -> i64
// CHECK-NEXT: %[[M:.*]] = arith.constant 11 : i64
// CHECK-NEXT: %[[RAISED:.*]] = arith.addi %[[A]], %[[M]]
// CHECK-NEXT: %[[EXACT:.*]] = arith.subi %[[RAISED]], %[[B]]
// CHECK-NEXT: %[[REST:.*]] = arith.remui %[[EXACT]], %[[M]]
// CHECK-NEXT: return %[[REST]]
func.func @difference(%a: !mod.int<11>, %b: !mod.int<11>) -> !mod.int<11> {
  %d = mod.sub %a, %b : !mod.int<11>
  return %d : !mod.int<11>
}

// -----

func.func @outside_the_plan(%x: f32) -> f32 {
  // expected-error @+2 {{math.sqrt}}
  // expected-note @+1 {{}}
  %root = math.sqrt %x : f32
  return %root : f32
}
