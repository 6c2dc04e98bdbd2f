// RUN: mlir-opt %s --canonicalize | FileCheck %s

// 6 * 6 is 1 modulo 7.
// CHECK-LABEL: @constant
// CHECK-NEXT: %[[ONE:.*]] = arith.constant 1 : i64
// CHECK-NEXT: return %[[ONE]]
func.func @constant() -> i64 {
  %n = arith.constant 13 : i64
  %x = mod.wrap %n : !mod.int<7>
  %y = mod.mul %x, %x : !mod.int<7>
  %r = mod.unwrap %y : !mod.int<7>
  return %r : i64
}
