// RUN: mix zirium.opt %s --pass-pipeline='builtin.module(mod-compile)' | FileCheck %s --check-prefix=LLVM
// RUN: mix zirium.opt %s --mod-compile --run hash 200 | FileCheck %s
// RUN: mix zirium.opt %s --mod-compile=optimize=false --run hash 200 | FileCheck %s

// LLVM: llvm.func @hash
// LLVM-COUNT-1: llvm.urem
// LLVM-NOT: {{urem|mod\.|arith\.|unrealized}}

// 2 * 200 * 200 - 65537
// CHECK: {{^14463$}}
func.func @hash(%byte: i8) -> i64 {
  %wide = arith.extui %byte : i8 to i64
  %x = mod.wrap %wide : !mod.int<65537>
  %two = mod.constant(2) : !mod.int<65537>
  %square = mod.mul %x, %x : !mod.int<65537>
  %twice = mod.mul %square, %two : !mod.int<65537>
  %hash = mod.unwrap %twice : !mod.int<65537>
  return %hash : i64
}
