module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<3xui16>) -> (tensor<3xui16> {jax.result_info = "result[0]"}) {
    %c = stablehlo.constant dense<0> : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %0:3 = stablehlo.while(%iterArg = %c_0, %iterArg_1 = %c, %iterArg_2 = %arg0) : tensor<i64>, tensor<i64>, tensor<3xui16>
    cond {
      %c_3 = stablehlo.constant dense<5> : tensor<i64>
      %1 = stablehlo.compare LT, %iterArg, %c_3, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %1 : tensor<i1>
    } do {
      %1:2 = func.call @closed_call(%iterArg_1, %iterArg_2) : (tensor<i64>, tensor<3xui16>) -> (tensor<i64>, tensor<3xui16>)
      %c_3 = stablehlo.constant dense<1> : tensor<i64>
      %2 = stablehlo.add %iterArg, %c_3 : tensor<i64>
      stablehlo.return %2, %1#0, %1#1 : tensor<i64>, tensor<i64>, tensor<3xui16>
    }
    return %0#2 : tensor<3xui16>
  }
  func.func private @closed_call(%arg0: tensor<i64>, %arg1: tensor<3xui16>) -> (tensor<i64>, tensor<3xui16>) {
    %c = stablehlo.constant dense<1> : tensor<i64>
    %0 = stablehlo.add %arg0, %c : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %1:3 = stablehlo.while(%iterArg = %c_0, %iterArg_1 = %arg0, %iterArg_2 = %arg1) : tensor<i64>, tensor<i64>, tensor<3xui16>
    cond {
      %2 = stablehlo.compare LT, %iterArg, %iterArg_1, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %2 : tensor<i1>
    } do {
      %c_3 = stablehlo.constant dense<1> : tensor<i64>
      %2 = stablehlo.add %iterArg, %c_3 : tensor<i64>
      %3 = stablehlo.convert %iterArg : (tensor<i64>) -> tensor<ui16>
      %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<ui16>) -> tensor<3xui16>
      %5 = stablehlo.add %iterArg_2, %4 : tensor<3xui16>
      stablehlo.return %2, %iterArg_1, %5 : tensor<i64>, tensor<i64>, tensor<3xui16>
    }
    return %0, %1#2 : tensor<i64>, tensor<3xui16>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[0, 1, 2]> : tensor<3xui16>
    %wanted0 = stablehlo.constant dense<[10, 11, 12]> : tensor<3xui16>
    %got:1 = call @compute(%in0) : (tensor<3xui16>) -> (tensor<3xui16>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<3xui16>, tensor<3xui16>) -> ()
    return
  }
}
