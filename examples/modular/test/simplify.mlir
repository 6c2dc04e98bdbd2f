// RUN: mix zirium.opt %s --mod-simplify | FileCheck %s

// CHECK-LABEL: @times_one
// CHECK-NEXT: return %arg0
func.func @times_one(%x: !mod.int<7>) -> !mod.int<7> {
  %eight = mod.constant(8) : !mod.int<7>
  %y = mod.mul %x, %eight : !mod.int<7>
  return %y : !mod.int<7>
}

// CHECK-LABEL: @times_two
// CHECK-NEXT: mod.add %arg0, %arg0
func.func @times_two(%x: !mod.int<7>) -> !mod.int<7> {
  %two = mod.constant(2) : !mod.int<7>
  %y = mod.mul %x, %two : !mod.int<7>
  return %y : !mod.int<7>
}

// 8 is not 1 modulo 11.
// CHECK-LABEL: @neither
// CHECK: mod.mul
func.func @neither(%x: !mod.int<11>) -> !mod.int<11> {
  %eight = mod.constant(8) : !mod.int<11>
  %y = mod.mul %x, %eight : !mod.int<11>
  return %y : !mod.int<11>
}

// CHECK-LABEL: @constants
// CHECK-NEXT: mod.constant(6)
// CHECK-NEXT: return
func.func @constants() -> !mod.int<7> {
  %four = mod.constant(4) : !mod.int<7>
  %five = mod.constant(5) : !mod.int<7>
  %y = mod.mul %four, %five : !mod.int<7>
  return %y : !mod.int<7>
}
