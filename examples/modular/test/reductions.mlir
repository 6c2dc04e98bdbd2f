// RUN: mix zirium.opt %s --mod-compile='to=arith optimize=false' --mod-drop-reductions=remarks --verify-diagnostics | FileCheck %s

// A byte and its square are below the modulus, and its cube is not.
// CHECK-LABEL: @cube
// CHECK-NOT: arith.remui
// CHECK: %[[SQUARE:.*]] = arith.muli
// CHECK-NOT: arith.remui
// CHECK: %[[CUBE:.*]] = arith.muli %[[SQUARE]]
// CHECK-NEXT: arith.remui %[[CUBE]]
func.func @cube(%byte: i8) -> !mod.int<65537> {
  %wide = arith.extui %byte : i8 to i64
  // expected-remark @+1 {{at most 255}}
  %x = mod.wrap %wide : !mod.int<65537>
  // expected-remark @+1 {{at most 65025}}
  %square = mod.mul %x, %x : !mod.int<65537>
  %cube = mod.mul %square, %x : !mod.int<65537>
  return %cube : !mod.int<65537>
}

// A byte may be 255.
// CHECK-LABEL: @edge
// CHECK: arith.remui
func.func @edge(%byte: i8) -> !mod.int<255> {
  %wide = arith.extui %byte : i8 to i64
  %x = mod.wrap %wide : !mod.int<255>
  return %x : !mod.int<255>
}
