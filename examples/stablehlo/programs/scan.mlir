module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2x3x4xi64>) -> (tensor<3x4xi64> {jax.result_info = "result[0]"}, tensor<2x3x4xi64> {jax.result_info = "result[1]"}) {
    %0 = stablehlo.slice %arg0 [0:1, 0:3, 0:4] : (tensor<2x3x4xi64>) -> tensor<1x3x4xi64>
    %1 = stablehlo.reshape %0 : (tensor<1x3x4xi64>) -> tensor<3x4xi64>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %2 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<2x3x4xi64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %3:4 = stablehlo.while(%iterArg = %arg0, %iterArg_1 = %c_0, %iterArg_2 = %1, %iterArg_3 = %2) : tensor<2x3x4xi64>, tensor<i64>, tensor<3x4xi64>, tensor<2x3x4xi64>
    cond {
      %c_4 = stablehlo.constant dense<2> : tensor<i64>
      %4 = stablehlo.compare LT, %iterArg_1, %c_4, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %4 : tensor<i1>
    } do {
      %4 = func.call @dynamic_index_in_dim(%iterArg, %iterArg_1) : (tensor<2x3x4xi64>, tensor<i64>) -> tensor<3x4xi64>
      %5:2 = func.call @closed_call(%iterArg_2, %4) : (tensor<3x4xi64>, tensor<3x4xi64>) -> (tensor<3x4xi64>, tensor<3x4xi64>)
      %6 = func.call @dynamic_update_index_in_dim(%iterArg_3, %5#1, %iterArg_1) : (tensor<2x3x4xi64>, tensor<3x4xi64>, tensor<i64>) -> tensor<2x3x4xi64>
      %c_4 = stablehlo.constant dense<1> : tensor<i64>
      %7 = stablehlo.add %iterArg_1, %c_4 : tensor<i64>
      stablehlo.return %iterArg, %7, %5#0, %6 : tensor<2x3x4xi64>, tensor<i64>, tensor<3x4xi64>, tensor<2x3x4xi64>
    }
    return %3#2, %3#3 : tensor<3x4xi64>, tensor<2x3x4xi64>
  }
  func.func private @dynamic_index_in_dim(%arg0: tensor<2x3x4xi64>, %arg1: tensor<i64>) -> tensor<3x4xi64> {
    %c = stablehlo.constant dense<0> : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %0 = stablehlo.dynamic_slice %arg0, %arg1, %c, %c_0, sizes = [1, 3, 4] : (tensor<2x3x4xi64>, tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<1x3x4xi64>
    %1 = stablehlo.reshape %0 : (tensor<1x3x4xi64>) -> tensor<3x4xi64>
    return %1 : tensor<3x4xi64>
  }
  func.func private @closed_call(%arg0: tensor<3x4xi64>, %arg1: tensor<3x4xi64>) -> (tensor<3x4xi64>, tensor<3x4xi64>) {
    %0 = stablehlo.add %arg0, %arg1 : tensor<3x4xi64>
    %1 = stablehlo.multiply %arg0, %arg1 : tensor<3x4xi64>
    return %0, %1 : tensor<3x4xi64>, tensor<3x4xi64>
  }
  func.func private @dynamic_update_index_in_dim(%arg0: tensor<2x3x4xi64>, %arg1: tensor<3x4xi64>, %arg2: tensor<i64>) -> tensor<2x3x4xi64> {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [1, 2] : (tensor<3x4xi64>) -> tensor<1x3x4xi64>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.dynamic_update_slice %arg0, %0, %arg2, %c, %c_0 : (tensor<2x3x4xi64>, tensor<1x3x4xi64>, tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<2x3x4xi64>
    return %1 : tensor<2x3x4xi64>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]], [[12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]]]> : tensor<2x3x4xi64>
    %wanted0 = stablehlo.constant dense<[[12, 15, 18, 21], [24, 27, 30, 33], [36, 39, 42, 45]]> : tensor<3x4xi64>
    %wanted1 = stablehlo.constant dense<[[[0, 1, 4, 9], [16, 25, 36, 49], [64, 81, 100, 121]], [[0, 26, 56, 90], [128, 170, 216, 266], [320, 378, 440, 506]]]> : tensor<2x3x4xi64>
    %got:2 = call @compute(%in0) : (tensor<2x3x4xi64>) -> (tensor<3x4xi64>, tensor<2x3x4xi64>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<3x4xi64>, tensor<3x4xi64>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#1, %wanted1) {has_side_effect = true} : (tensor<2x3x4xi64>, tensor<2x3x4xi64>) -> ()
    return
  }
}
