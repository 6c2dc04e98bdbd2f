#grain = {size = 2 : i32, name = "r\22ye"}
!sack = tensor<4x?xf32>
"builtin.module"() ({
  "func.func"() <{function_type = (!sack) -> !sack, sym_name = "grind"}> ({
  ^bb0(%in: !sack):
    %0:2 = "mill.sift"(%in) {how = #grain} : (!sack) -> (!sack, i1) loc("a":1:2)
    "cf.br"(%0#0)[^bb1] : (!sack) -> ()
  ^bb1(%out: !sack): // done
    %1 = "func.call"(%out) <{callee = @grind}> : (!sack) -> !sack
    "func.return"(%1) : (!sack) -> ()
  }) : () -> ()
}) : () -> ()
{-# dialect_resources: {builtin: {blob: "0x0400000001"}} #-}
