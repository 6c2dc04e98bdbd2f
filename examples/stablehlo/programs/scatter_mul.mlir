module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<1x2x3xbf16>, %arg1: tensor<2x3xbf16>) -> (tensor<1x2x3xbf16> {jax.result_info = "result[0]"}) {
    %c = stablehlo.constant dense<0> : tensor<1xi64>
    %0 = "stablehlo.scatter"(%arg0, %c, %arg1) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0, 1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg2: tensor<bf16>, %arg3: tensor<bf16>):
      %1 = stablehlo.multiply %arg2, %arg3 : tensor<bf16>
      stablehlo.return %1 : tensor<bf16>
    }) : (tensor<1x2x3xbf16>, tensor<1xi64>, tensor<2x3xbf16>) -> tensor<1x2x3xbf16>
    return %0 : tensor<1x2x3xbf16>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[[-6.875000e+00, 3.625000e+00, -6.500000e+00], [-9.609370e-01, -1.398440e+00, -2.578130e+00]]]> : tensor<1x2x3xbf16>
    %in1 = stablehlo.constant dense<[[-1.476560e+00, 1.468750e+00, 2.746580e-02], [-1.757810e+00, -1.625000e+00, 4.500000e+00]]> : tensor<2x3xbf16>
    %wanted0 = stablehlo.constant dense<[[[1.012500e+01, 5.312500e+00, -1.787110e-01], [1.687500e+00, 2.265630e+00, -1.162500e+01]]]> : tensor<1x2x3xbf16>
    %got:1 = call @compute(%in0, %in1) : (tensor<1x2x3xbf16>, tensor<2x3xbf16>) -> (tensor<1x2x3xbf16>)
    stablehlo.custom_call @check.expect_close(%got#0, %wanted0) {has_side_effect = true} : (tensor<1x2x3xbf16>, tensor<1x2x3xbf16>) -> ()
    return
  }
}
