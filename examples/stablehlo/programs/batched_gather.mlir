module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2x3x4xi64>, %arg1: tensor<2x2xi64>) -> (tensor<2x2x4xi64> {jax.result_info = "result[0]"}) {
    %c = stablehlo.constant dense<0> : tensor<i64>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<2x2xi64>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<2x2xi64>, tensor<2x2xi64>) -> tensor<2x2xi1>
    %c_0 = stablehlo.constant dense<3> : tensor<i64>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i64>) -> tensor<2x2xi64>
    %3 = stablehlo.add %arg1, %2 : tensor<2x2xi64>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<2x2xi1>, tensor<2x2xi64>
    %5 = stablehlo.convert %4 : (tensor<2x2xi64>) -> tensor<2x2xi32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<2x2xi32>) -> tensor<2x2x1xi32>
    %7 = "stablehlo.gather"(%arg0, %6) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 4>}> : (tensor<2x3x4xi64>, tensor<2x2x1xi32>) -> tensor<2x2x4xi64>
    return %7 : tensor<2x2x4xi64>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]], [[12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]]]> : tensor<2x3x4xi64>
    %in1 = stablehlo.constant dense<[[2, 0], [1, 9]]> : tensor<2x2xi64>
    %wanted0 = stablehlo.constant dense<[[[8, 9, 10, 11], [0, 1, 2, 3]], [[16, 17, 18, 19], [20, 21, 22, 23]]]> : tensor<2x2x4xi64>
    %got:1 = call @compute(%in0, %in1) : (tensor<2x3x4xi64>, tensor<2x2xi64>) -> (tensor<2x2x4xi64>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<2x2x4xi64>, tensor<2x2x4xi64>) -> ()
    return
  }
}
