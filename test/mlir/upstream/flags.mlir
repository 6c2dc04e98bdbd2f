// RUN: mlir-opt %s -allow-unregistered-dialect --affine-loop-tile="tile-size=2" \
// RUN:   | FileCheck %s
// RUN: mlir-opt %s -allow-unregistered-dialect --pass-pipeline='builtin.module(lower-affine)' \
// RUN:   --mlir-print-debuginfo | FileCheck %s --check-prefix=LOWERED

// CHECK: affine.for %{{.*}} = 0 to 8 step 2
// CHECK-NEXT: affine.for
// LOWERED: scf.for
// LOWERED: flags.mlir":[[@LINE+3]]:5
func.func @loop() {
  affine.for %i = 0 to 8 {
    "t.visit"(%i) : (index) -> ()
  }
  return
}
