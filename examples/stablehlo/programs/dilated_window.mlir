module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2x3x4xi64>) -> (tensor<2x4x2xi64> {jax.result_info = "result[0]"}) {
    %c = stablehlo.constant dense<0> : tensor<i64>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<i64>
    %1 = "stablehlo.reduce_window"(%arg0, %0) <{base_dilations = array<i64: 1, 2, 1>, padding = dense<[[0, 0], [1, 2], [-1, 1]]> : tensor<3x2xi64>, window_dilations = array<i64: 1, 1, 2>, window_dimensions = array<i64: 1, 2, 2>, window_strides = array<i64: 1, 2, 1>}> ({
    ^bb0(%arg1: tensor<i64>, %arg2: tensor<i64>):
      %2 = stablehlo.add %arg1, %arg2 : tensor<i64>
      stablehlo.return %2 : tensor<i64>
    }) : (tensor<2x3x4xi64>, tensor<i64>) -> tensor<2x4x2xi64>
    return %1 : tensor<2x4x2xi64>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]], [[12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]]]> : tensor<2x3x4xi64>
    %wanted0 = stablehlo.constant dense<[[[4, 2], [12, 6], [20, 10], [0, 0]], [[28, 14], [36, 18], [44, 22], [0, 0]]]> : tensor<2x4x2xi64>
    %got:1 = call @compute(%in0) : (tensor<2x3x4xi64>) -> (tensor<2x4x2xi64>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<2x4x2xi64>, tensor<2x4x2xi64>) -> ()
    return
  }
}
