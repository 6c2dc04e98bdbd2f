module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2x37xi64>) -> (tensor<2x37xi64> {jax.result_info = "result[0]"}) {
    %c = stablehlo.constant dense<3> : tensor<i64>
    %0 = call @remainder(%arg0, %c) : (tensor<2x37xi64>, tensor<i64>) -> tensor<2x37xi64>
    %1 = call @argsort(%0) : (tensor<2x37xi64>) -> tensor<2x37xi64>
    return %1 : tensor<2x37xi64>
  }
  func.func private @remainder(%arg0: tensor<2x37xi64>, %arg1: tensor<i64>) -> tensor<2x37xi64> {
    %0 = stablehlo.convert %arg1 : tensor<i64>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.compare EQ, %0, %c, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_0 = stablehlo.constant dense<1> : tensor<i64>
    %2 = call @_where(%1, %c_0, %0) : (tensor<i1>, tensor<i64>, tensor<i64>) -> tensor<i64>
    %3 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i64>) -> tensor<2x37xi64>
    %4 = stablehlo.remainder %arg0, %3 : tensor<2x37xi64>
    %c_1 = stablehlo.constant dense<0> : tensor<i64>
    %5 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i64>) -> tensor<2x37xi64>
    %6 = stablehlo.compare NE, %4, %5, SIGNED : (tensor<2x37xi64>, tensor<2x37xi64>) -> tensor<2x37xi1>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %7 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i64>) -> tensor<2x37xi64>
    %8 = stablehlo.compare LT, %4, %7, SIGNED : (tensor<2x37xi64>, tensor<2x37xi64>) -> tensor<2x37xi1>
    %c_3 = stablehlo.constant dense<0> : tensor<i64>
    %9 = stablehlo.compare LT, %2, %c_3, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %10 = stablehlo.broadcast_in_dim %9, dims = [] : (tensor<i1>) -> tensor<2x37xi1>
    %11 = stablehlo.compare NE, %8, %10, UNSIGNED : (tensor<2x37xi1>, tensor<2x37xi1>) -> tensor<2x37xi1>
    %12 = stablehlo.and %11, %6 : tensor<2x37xi1>
    %13 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i64>) -> tensor<2x37xi64>
    %14 = stablehlo.add %4, %13 : tensor<2x37xi64>
    %15 = stablehlo.select %12, %14, %4 : tensor<2x37xi1>, tensor<2x37xi64>
    return %15 : tensor<2x37xi64>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<i64>, %arg2: tensor<i64>) -> tensor<i64> {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<i64>
    return %0 : tensor<i64>
  }
  func.func private @argsort(%arg0: tensor<2x37xi64>) -> tensor<2x37xi64> {
    %0 = stablehlo.iota dim = 1 : tensor<2x37xi64>
    %1:2 = "stablehlo.sort"(%arg0, %0) <{dimension = 1 : i64, is_stable = true}> ({
    ^bb0(%arg1: tensor<i64>, %arg2: tensor<i64>, %arg3: tensor<i64>, %arg4: tensor<i64>):
      %2 = stablehlo.compare LT, %arg1, %arg2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %2 : tensor<i1>
    }) : (tensor<2x37xi64>, tensor<2x37xi64>) -> (tensor<2x37xi64>, tensor<2x37xi64>)
    return %1#1 : tensor<2x37xi64>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36], [37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73]]> : tensor<2x37xi64>
    %wanted0 = stablehlo.constant dense<[[0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36, 1, 4, 7, 10, 13, 16, 19, 22, 25, 28, 31, 34, 2, 5, 8, 11, 14, 17, 20, 23, 26, 29, 32, 35], [2, 5, 8, 11, 14, 17, 20, 23, 26, 29, 32, 35, 0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36, 1, 4, 7, 10, 13, 16, 19, 22, 25, 28, 31, 34]]> : tensor<2x37xi64>
    %got:1 = call @compute(%in0) : (tensor<2x37xi64>) -> (tensor<2x37xi64>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<2x37xi64>, tensor<2x37xi64>) -> ()
    return
  }
}
