func.func @mixed_moduli(%a: !mod.int<5>, %b: !mod.int<7>) {
  // expected-error @+1 {{rhs}}
  %sum = "mod.add"(%a, %b) : (!mod.int<5>, !mod.int<7>) -> !mod.int<5>
  return
}

// -----

// expected-error @+1 {{needs a modulus from 2 to 2^32}}
func.func private @tiny_modulus(!mod.int<1>)

// -----

func.func @not_a_residue(%n: i64) {
  // expected-error-re @+1 {{residue{{.*}}i64}}
  %r = mod.unwrap %n : i64
  return
}
