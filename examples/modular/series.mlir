// 1 - 1/2 + 1/3 - ... to n terms, modulo a prime.
!field = !mod.int<1000000007>

// By Fermat's little theorem 1/x is x^(p-2), found here by squaring.
func.func private @inverse(%x: !field) -> !field {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %bits = arith.constant 30 : i64
  %exponent = arith.constant 1000000005 : i64
  %one = "mod.wrap"(%c1) : (i64) -> !field
  %power:2 = scf.for %bit = %c0 to %bits step %c1
      iter_args(%product = %one, %square = %x) -> (!field, !field) : i64 {
    %shifted = arith.shrui %exponent, %bit : i64
    %is_set = arith.trunci %shifted : i64 to i1
    %next_product = scf.if %is_set -> !field {
      %times = "mod.mul"(%product, %square) : (!field, !field) -> !field
      scf.yield %times : !field
    } else {
      scf.yield %product : !field
    }
    %next_square = "mod.mul"(%square, %square) : (!field, !field) -> !field
    scf.yield %next_product, %next_square : !field, !field
  }
  return %power#0 : !field
}

func.func @series(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %zero = "mod.wrap"(%c0) : (i64) -> !field
  %one = "mod.wrap"(%c1) : (i64) -> !field
  %total:2 = scf.for %i = %c0 to %n step %c1
      iter_args(%sum = %zero, %sign = %one) -> (!field, !field) : i64 {
    %count = arith.addi %i, %c1 : i64
    %k = "mod.wrap"(%count) : (i64) -> !field
    %reciprocal = func.call @inverse(%k) : (!field) -> !field
    %term = "mod.mul"(%sign, %reciprocal) : (!field, !field) -> !field
    %next_sum = "mod.add"(%sum, %term) : (!field, !field) -> !field
    %next_sign = "mod.sub"(%zero, %sign) : (!field, !field) -> !field
    scf.yield %next_sum, %next_sign : !field, !field
  }
  %answer = "mod.unwrap"(%total#0) : (!field) -> i64
  return %answer : i64
}
