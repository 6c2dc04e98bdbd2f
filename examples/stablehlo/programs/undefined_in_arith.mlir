module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<6xi8>, %arg1: tensor<6xi8>) -> (tensor<6xi8> {jax.result_info = "result[0]"}, tensor<6xi8> {jax.result_info = "result[1]"}, tensor<6xi8> {jax.result_info = "result[2]"}, tensor<6xi8> {jax.result_info = "result[3]"}) {
    %0 = stablehlo.divide %arg0, %arg1 : tensor<6xi8>
    %1 = stablehlo.remainder %arg0, %arg1 : tensor<6xi8>
    %2 = stablehlo.shift_left %arg0, %arg1 : tensor<6xi8>
    %3 = stablehlo.shift_right_arithmetic %arg0, %arg1 : tensor<6xi8>
    return %0, %1, %2, %3 : tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[0, 7, -128, 127, -1, 9]> : tensor<6xi8>
    %in1 = stablehlo.constant dense<[0, 0, -1, 8, 100, 2]> : tensor<6xi8>
    %wanted0 = stablehlo.constant dense<[-1, -1, -128, 15, 0, 4]> : tensor<6xi8>
    %wanted1 = stablehlo.constant dense<[0, 7, 0, 7, -1, 1]> : tensor<6xi8>
    %wanted2 = stablehlo.constant dense<[0, 7, 0, 0, 0, 36]> : tensor<6xi8>
    %wanted3 = stablehlo.constant dense<[0, 7, -1, 0, -1, 2]> : tensor<6xi8>
    %got:4 = call @compute(%in0, %in1) : (tensor<6xi8>, tensor<6xi8>) -> (tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#1, %wanted1) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#2, %wanted2) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#3, %wanted3) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    return
  }
}
