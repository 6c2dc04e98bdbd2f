module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<6xf32>) -> (tensor<6xi32> {jax.result_info = "result[0]"}, tensor<6xui8> {jax.result_info = "result[1]"}, tensor<6xi1> {jax.result_info = "result[2]"}) {
    %0 = stablehlo.convert %arg0 : (tensor<6xf32>) -> tensor<6xi32>
    %1 = stablehlo.convert %arg0 : (tensor<6xf32>) -> tensor<6xui8>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %3 = stablehlo.compare NE, %arg0, %2, FLOAT : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
    %4 = stablehlo.convert %3 : tensor<6xi1>
    return %0, %1, %4 : tensor<6xi32>, tensor<6xui8>, tensor<6xi1>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[0x7FC00000, 0xFF800000, -0.000000e+00, 5.000000e-01, 3.000000e+09, -2.500000e+00]> : tensor<6xf32>
    %wanted0 = stablehlo.constant dense<[0, -2147483648, 0, 0, 2147483647, -2]> : tensor<6xi32>
    %wanted1 = stablehlo.constant dense<[0, 0, 0, 0, 255, 0]> : tensor<6xui8>
    %wanted2 = stablehlo.constant dense<[true, true, false, true, true, true]> : tensor<6xi1>
    %got:3 = call @compute(%in0) : (tensor<6xf32>) -> (tensor<6xi32>, tensor<6xui8>, tensor<6xi1>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<6xi32>, tensor<6xi32>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#1, %wanted1) {has_side_effect = true} : (tensor<6xui8>, tensor<6xui8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#2, %wanted2) {has_side_effect = true} : (tensor<6xi1>, tensor<6xi1>) -> ()
    return
  }
}
