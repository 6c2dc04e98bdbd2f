module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<5xf32>, %arg1: tensor<3x2xi8>) -> (tensor<5x4xui8> {jax.result_info = "result[0]"}, tensor<3xi16> {jax.result_info = "result[1]"}) {
    %0 = stablehlo.bitcast_convert %arg0 : (tensor<5xf32>) -> tensor<5x4xui8>
    %1 = stablehlo.bitcast_convert %arg1 : (tensor<3x2xi8>) -> tensor<3xi16>
    return %0, %1 : tensor<5x4xui8>, tensor<3xi16>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[0xFF800000, -0.000000e+00, 5.000000e-01, 3.000000e+09, -2.500000e+00]> : tensor<5xf32>
    %in1 = stablehlo.constant dense<[[0, 7], [-128, 127], [-1, 9]]> : tensor<3x2xi8>
    %wanted0 = stablehlo.constant dense<[[0, 0, 128, 255], [0, 0, 0, 128], [0, 0, 0, 63], [94, 208, 50, 79], [0, 0, 32, 192]]> : tensor<5x4xui8>
    %wanted1 = stablehlo.constant dense<[1792, 32640, 2559]> : tensor<3xi16>
    %got:2 = call @compute(%in0, %in1) : (tensor<5xf32>, tensor<3x2xi8>) -> (tensor<5x4xui8>, tensor<3xi16>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<5x4xui8>, tensor<5x4xui8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#1, %wanted1) {has_side_effect = true} : (tensor<3xi16>, tensor<3xi16>) -> ()
    return
  }
}
