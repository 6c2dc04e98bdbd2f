// RUN: mlir-opt %s | mlir-opt | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-opt | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

// CHECK-LABEL: func.func @square(
// CHECK-SAME: %[[N:.*]]: i64)
func.func @square(%n: i64) -> i64 {
  // CHECK-NEXT: %[[X:.*]] = mod.wrap %[[N]] : !mod.int<7 : i64>
  %x = mod.wrap %n : !mod.int<7>
  // CHECK-NEXT: %[[Y:.*]] = mod.mul %[[X]], %[[X]] {hot} : !mod.int<7 : i64>
  // GENERIC: "mod.mul"(%[[X:.*]], %[[X]]) {hot} : (!mod.int<7 : i64>, !mod.int<7 : i64>) ->
  %y = mod.mul %x, %x {hot} : !mod.int<7>
  // CHECK-NEXT: mod.unwrap %[[Y]] : !mod.int<7 : i64>
  %r = mod.unwrap %y : !mod.int<7>
  return %r : i64
}
