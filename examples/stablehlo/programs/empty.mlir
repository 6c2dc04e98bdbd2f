module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2x0xf32>) -> (tensor<2xf32> {jax.result_info = "result[0]"}, tensor<0x0xf32> {jax.result_info = "result[1]"}, tensor<4x2xf32> {jax.result_info = "result[2]"}) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<2x0xf32>, tensor<f32>) -> tensor<2xf32>
    %1 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<2x0xf32>) -> tensor<0x2xf32>
    %2 = stablehlo.dot_general %1, %arg0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<0x2xf32>, tensor<2x0xf32>) -> tensor<0x0xf32>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %3 = call @_pad(%arg0, %c) : (tensor<2x0xf32>, tensor<i64>) -> tensor<4x2xf32>
    return %0, %2, %3 : tensor<2xf32>, tensor<0x0xf32>, tensor<4x2xf32>
  }
  func.func private @_pad(%arg0: tensor<2x0xf32>, %arg1: tensor<i64>) -> tensor<4x2xf32> {
    %0 = stablehlo.convert %arg1 : (tensor<i64>) -> tensor<f32>
    %1 = stablehlo.pad %arg0, %0, low = [1, 1], high = [1, 1], interior = [0, 0] : (tensor<2x0xf32>, tensor<f32>) -> tensor<4x2xf32>
    return %1 : tensor<4x2xf32>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<> : tensor<2x0xf32>
    %wanted0 = stablehlo.constant dense<0.000000e+00> : tensor<2xf32>
    %wanted1 = stablehlo.constant dense<> : tensor<0x0xf32>
    %wanted2 = stablehlo.constant dense<0.000000e+00> : tensor<4x2xf32>
    %got:3 = call @compute(%in0) : (tensor<2x0xf32>) -> (tensor<2xf32>, tensor<0x0xf32>, tensor<4x2xf32>)
    stablehlo.custom_call @check.expect_close(%got#0, %wanted0) {has_side_effect = true} : (tensor<2xf32>, tensor<2xf32>) -> ()
    stablehlo.custom_call @check.expect_close(%got#1, %wanted1) {has_side_effect = true} : (tensor<0x0xf32>, tensor<0x0xf32>) -> ()
    stablehlo.custom_call @check.expect_close(%got#2, %wanted2) {has_side_effect = true} : (tensor<4x2xf32>, tensor<4x2xf32>) -> ()
    return
  }
}
