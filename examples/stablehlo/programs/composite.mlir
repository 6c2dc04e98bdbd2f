module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<6xf32>) -> (tensor<6xf32> {jax.result_info = "result[0]"}) {
    %0 = stablehlo.composite "my.square" %arg0 {decomposition = @my.square} : (tensor<6xf32>) -> tensor<6xf32>
    return %0 : tensor<6xf32>
  }
  func.func private @my.square(%arg0: tensor<6xf32>) -> tensor<6xf32> {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<6xf32>
    return %0 : tensor<6xf32>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[0x7FC00000, 0xFF800000, -0.000000e+00, 5.000000e-01, 3.000000e+09, -2.500000e+00]> : tensor<6xf32>
    %wanted0 = stablehlo.constant dense<[0x7FC00000, 0x7F800000, 0.000000e+00, 2.500000e-01, 9.000000e+18, 6.250000e+00]> : tensor<6xf32>
    %got:1 = call @compute(%in0) : (tensor<6xf32>) -> (tensor<6xf32>)
    stablehlo.custom_call @check.expect_close(%got#0, %wanted0) {has_side_effect = true} : (tensor<6xf32>, tensor<6xf32>) -> ()
    return
  }
}
