module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<5x3xi32>) -> (tensor<5x2xi32> {jax.result_info = "result[0]"}, tensor<5x2xi32> {jax.result_info = "result[1]"}) {
    %values, %indices = chlo.top_k(%arg0, k = 2) : tensor<5x3xi32> -> (tensor<5x2xi32>, tensor<5x2xi32>)
    return %values, %indices : tensor<5x2xi32>, tensor<5x2xi32>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[2, 1, -1], [2, -7, 0], [4, 0, -7], [0, 3, -3], [1, 4, -1]]> : tensor<5x3xi32>
    %wanted0 = stablehlo.constant dense<[[2, 1], [2, 0], [4, 0], [3, 0], [4, 1]]> : tensor<5x2xi32>
    %wanted1 = stablehlo.constant dense<[[0, 1], [0, 2], [0, 1], [1, 0], [1, 0]]> : tensor<5x2xi32>
    %got:2 = call @compute(%in0) : (tensor<5x3xi32>) -> (tensor<5x2xi32>, tensor<5x2xi32>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<5x2xi32>, tensor<5x2xi32>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#1, %wanted1) {has_side_effect = true} : (tensor<5x2xi32>, tensor<5x2xi32>) -> ()
    return
  }
}
