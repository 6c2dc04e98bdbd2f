module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<6xi8>) -> (tensor<6xi8> {jax.result_info = "result[0]"}) {
    %0 = stablehlo.count_leading_zeros %arg0 : tensor<6xi8>
    %1 = stablehlo.optimization_barrier %0 : tensor<6xi8>
    return %1 : tensor<6xi8>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[0, 7, -128, 127, -1, 9]> : tensor<6xi8>
    %wanted0 = stablehlo.constant dense<[8, 5, 0, 1, 0, 4]> : tensor<6xi8>
    %got:1 = call @compute(%in0) : (tensor<6xi8>) -> (tensor<6xi8>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    return
  }
}
