mill.func private @f(%a: i32 {x}, %b: f32) -> (i32) attributes {y = affine_map<(d0) -> (d0)>} {
  %c = mill.const dense<[1.0e3, -0x2]> : tensor<2xf32>
  %d = mill.add %a, %a {z} : i32
  %e = mill.call @f(%d, %b) : (i32, f32) -> i32
  %g = mill.cast %e : i32 to i64
  %h = mill.pick %a, dims = [0, 1] : (i32) -> i32
  %i = mill.loop(%j = %a) : i32 cond { mill.yield %j : i32 } do { mill.yield }
  mill.yield %e : i32
}
