// RUN: mlir-opt %s --cse | FileCheck %s

// A pure op goes if it is unused, and the order of a commutative op's operands does not matter.
// CHECK-LABEL: @repeats
// CHECK-NEXT: %[[SUM:.*]] = mod.add
// CHECK-NEXT: %[[AB:.*]] = mod.sub
// CHECK-NEXT: %[[BA:.*]] = mod.sub
// CHECK-NEXT: return %[[SUM]], %[[SUM]], %[[AB]], %[[BA]]
!r = !mod.int<7>
func.func @repeats(%a: !r, %b: !r) -> (!r, !r, !r, !r) {
  %unused = mod.mul %a, %b : !r
  %0 = mod.add %a, %b : !r
  %1 = mod.add %b, %a : !r
  %2 = mod.sub %a, %b : !r
  %3 = mod.sub %b, %a : !r
  return %0, %1, %2, %3 : !r, !r, !r, !r
}
