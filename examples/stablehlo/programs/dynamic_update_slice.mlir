module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<3xui8>, %arg1: tensor<1xui8>, %arg2: tensor<1xi64>) -> (tensor<3xui8> {jax.result_info = "result[0]"}) {
    %0 = stablehlo.slice %arg2 [0:1] : (tensor<1xi64>) -> tensor<1xi64>
    %1 = stablehlo.reshape %0 : (tensor<1xi64>) -> tensor<i64>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %2 = stablehlo.compare LT, %1, %c, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_0 = stablehlo.constant dense<3> : tensor<i64>
    %3 = stablehlo.add %1, %c_0 : tensor<i64>
    %4 = stablehlo.select %2, %3, %1 : tensor<i1>, tensor<i64>
    %5 = stablehlo.dynamic_update_slice %arg0, %arg1, %4 : (tensor<3xui8>, tensor<1xui8>, tensor<i64>) -> tensor<3xui8>
    return %5 : tensor<3xui8>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[0, 1, 1]> : tensor<3xui8>
    %in1 = stablehlo.constant dense<4> : tensor<1xui8>
    %in2 = stablehlo.constant dense<1> : tensor<1xi64>
    %wanted0 = stablehlo.constant dense<[0, 4, 1]> : tensor<3xui8>
    %got:1 = call @compute(%in0, %in1, %in2) : (tensor<3xui8>, tensor<1xui8>, tensor<1xi64>) -> (tensor<3xui8>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<3xui8>, tensor<3xui8>) -> ()
    return
  }
}
