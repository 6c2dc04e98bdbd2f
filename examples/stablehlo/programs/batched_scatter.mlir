module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2x3x4xi64>, %arg1: tensor<2x2xi64>) -> (tensor<2x3x4xi64> {jax.result_info = "result[0]"}) {
    %c = stablehlo.constant dense<0> : tensor<i64>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<2x2xi64>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<2x2xi64>, tensor<2x2xi64>) -> tensor<2x2xi1>
    %c_0 = stablehlo.constant dense<3> : tensor<i64>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i64>) -> tensor<2x2xi64>
    %3 = stablehlo.add %arg1, %2 : tensor<2x2xi64>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<2x2xi1>, tensor<2x2xi64>
    %5 = stablehlo.convert %4 : (tensor<2x2xi64>) -> tensor<2x2xi32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<2x2xi32>) -> tensor<2x2x1xi32>
    %c_1 = stablehlo.constant dense<5> : tensor<i64>
    %7 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i64>) -> tensor<2x4xi64>
    %8 = stablehlo.broadcast_in_dim %7, dims = [1, 2] : (tensor<2x4xi64>) -> tensor<2x2x4xi64>
    %9 = "stablehlo.scatter"(%arg0, %6, %8) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [2], inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 2>, unique_indices = false}> ({
    ^bb0(%arg2: tensor<i64>, %arg3: tensor<i64>):
      %10 = stablehlo.add %arg2, %arg3 : tensor<i64>
      stablehlo.return %10 : tensor<i64>
    }) : (tensor<2x3x4xi64>, tensor<2x2x1xi32>, tensor<2x2x4xi64>) -> tensor<2x3x4xi64>
    return %9 : tensor<2x3x4xi64>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]], [[12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]]]> : tensor<2x3x4xi64>
    %in1 = stablehlo.constant dense<[[2, 2], [1, 9]]> : tensor<2x2xi64>
    %wanted0 = stablehlo.constant dense<[[[0, 1, 2, 3], [4, 5, 6, 7], [18, 19, 20, 21]], [[12, 13, 14, 15], [21, 22, 23, 24], [20, 21, 22, 23]]]> : tensor<2x3x4xi64>
    %got:1 = call @compute(%in0, %in1) : (tensor<2x3x4xi64>, tensor<2x2xi64>) -> (tensor<2x3x4xi64>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<2x3x4xi64>, tensor<2x3x4xi64>) -> ()
    return
  }
}
