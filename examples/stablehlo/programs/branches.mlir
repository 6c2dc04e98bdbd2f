module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<5xi64>, %arg1: tensor<6xi8>) -> (tensor<6xi8> {jax.result_info = "result[0]"}, tensor<6xi8> {jax.result_info = "result[1]"}, tensor<6xi8> {jax.result_info = "result[2]"}, tensor<6xi8> {jax.result_info = "result[3]"}, tensor<6xi8> {jax.result_info = "result[4]"}) {
    %0 = stablehlo.slice %arg0 [0:1] : (tensor<5xi64>) -> tensor<1xi64>
    %1 = stablehlo.reshape %0 : (tensor<1xi64>) -> tensor<i64>
    %2 = stablehlo.convert %1 : (tensor<i64>) -> tensor<i32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %c_0 = stablehlo.constant dense<2> : tensor<i32>
    %3 = stablehlo.clamp %c, %2, %c_0 : tensor<i32>
    %4 = "stablehlo.case"(%3) ({
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %25 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i8>) -> tensor<6xi8>
      %26 = stablehlo.add %arg1, %25 : tensor<6xi8>
      stablehlo.return %26 : tensor<6xi8>
    }, {
      %25 = stablehlo.slice %arg1 [0:1] : (tensor<6xi8>) -> tensor<1xi8>
      %26 = stablehlo.reshape %25 : (tensor<1xi8>) -> tensor<i8>
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %27 = stablehlo.compare GT, %26, %c_9, SIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
      %28 = stablehlo.convert %27 : (tensor<i1>) -> tensor<i32>
      %29 = "stablehlo.case"(%28) ({
        %30 = stablehlo.negate %arg1 : tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }, {
        %30 = func.call @_flip(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }) : (tensor<i32>) -> tensor<6xi8>
      stablehlo.return %29 : tensor<6xi8>
    }, {
      %25 = func.call @sort(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
      stablehlo.return %25 : tensor<6xi8>
    }) : (tensor<i32>) -> tensor<6xi8>
    %5 = stablehlo.slice %arg0 [1:2] : (tensor<5xi64>) -> tensor<1xi64>
    %6 = stablehlo.reshape %5 : (tensor<1xi64>) -> tensor<i64>
    %7 = stablehlo.convert %6 : (tensor<i64>) -> tensor<i32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %c_2 = stablehlo.constant dense<2> : tensor<i32>
    %8 = stablehlo.clamp %c_1, %7, %c_2 : tensor<i32>
    %9 = "stablehlo.case"(%8) ({
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %25 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i8>) -> tensor<6xi8>
      %26 = stablehlo.add %arg1, %25 : tensor<6xi8>
      stablehlo.return %26 : tensor<6xi8>
    }, {
      %25 = stablehlo.slice %arg1 [0:1] : (tensor<6xi8>) -> tensor<1xi8>
      %26 = stablehlo.reshape %25 : (tensor<1xi8>) -> tensor<i8>
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %27 = stablehlo.compare GT, %26, %c_9, SIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
      %28 = stablehlo.convert %27 : (tensor<i1>) -> tensor<i32>
      %29 = "stablehlo.case"(%28) ({
        %30 = stablehlo.negate %arg1 : tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }, {
        %30 = func.call @_flip(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }) : (tensor<i32>) -> tensor<6xi8>
      stablehlo.return %29 : tensor<6xi8>
    }, {
      %25 = func.call @sort(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
      stablehlo.return %25 : tensor<6xi8>
    }) : (tensor<i32>) -> tensor<6xi8>
    %10 = stablehlo.slice %arg0 [2:3] : (tensor<5xi64>) -> tensor<1xi64>
    %11 = stablehlo.reshape %10 : (tensor<1xi64>) -> tensor<i64>
    %12 = stablehlo.convert %11 : (tensor<i64>) -> tensor<i32>
    %c_3 = stablehlo.constant dense<0> : tensor<i32>
    %c_4 = stablehlo.constant dense<2> : tensor<i32>
    %13 = stablehlo.clamp %c_3, %12, %c_4 : tensor<i32>
    %14 = "stablehlo.case"(%13) ({
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %25 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i8>) -> tensor<6xi8>
      %26 = stablehlo.add %arg1, %25 : tensor<6xi8>
      stablehlo.return %26 : tensor<6xi8>
    }, {
      %25 = stablehlo.slice %arg1 [0:1] : (tensor<6xi8>) -> tensor<1xi8>
      %26 = stablehlo.reshape %25 : (tensor<1xi8>) -> tensor<i8>
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %27 = stablehlo.compare GT, %26, %c_9, SIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
      %28 = stablehlo.convert %27 : (tensor<i1>) -> tensor<i32>
      %29 = "stablehlo.case"(%28) ({
        %30 = stablehlo.negate %arg1 : tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }, {
        %30 = func.call @_flip(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }) : (tensor<i32>) -> tensor<6xi8>
      stablehlo.return %29 : tensor<6xi8>
    }, {
      %25 = func.call @sort(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
      stablehlo.return %25 : tensor<6xi8>
    }) : (tensor<i32>) -> tensor<6xi8>
    %15 = stablehlo.slice %arg0 [3:4] : (tensor<5xi64>) -> tensor<1xi64>
    %16 = stablehlo.reshape %15 : (tensor<1xi64>) -> tensor<i64>
    %17 = stablehlo.convert %16 : (tensor<i64>) -> tensor<i32>
    %c_5 = stablehlo.constant dense<0> : tensor<i32>
    %c_6 = stablehlo.constant dense<2> : tensor<i32>
    %18 = stablehlo.clamp %c_5, %17, %c_6 : tensor<i32>
    %19 = "stablehlo.case"(%18) ({
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %25 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i8>) -> tensor<6xi8>
      %26 = stablehlo.add %arg1, %25 : tensor<6xi8>
      stablehlo.return %26 : tensor<6xi8>
    }, {
      %25 = stablehlo.slice %arg1 [0:1] : (tensor<6xi8>) -> tensor<1xi8>
      %26 = stablehlo.reshape %25 : (tensor<1xi8>) -> tensor<i8>
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %27 = stablehlo.compare GT, %26, %c_9, SIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
      %28 = stablehlo.convert %27 : (tensor<i1>) -> tensor<i32>
      %29 = "stablehlo.case"(%28) ({
        %30 = stablehlo.negate %arg1 : tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }, {
        %30 = func.call @_flip(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }) : (tensor<i32>) -> tensor<6xi8>
      stablehlo.return %29 : tensor<6xi8>
    }, {
      %25 = func.call @sort(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
      stablehlo.return %25 : tensor<6xi8>
    }) : (tensor<i32>) -> tensor<6xi8>
    %20 = stablehlo.slice %arg0 [4:5] : (tensor<5xi64>) -> tensor<1xi64>
    %21 = stablehlo.reshape %20 : (tensor<1xi64>) -> tensor<i64>
    %22 = stablehlo.convert %21 : (tensor<i64>) -> tensor<i32>
    %c_7 = stablehlo.constant dense<0> : tensor<i32>
    %c_8 = stablehlo.constant dense<2> : tensor<i32>
    %23 = stablehlo.clamp %c_7, %22, %c_8 : tensor<i32>
    %24 = "stablehlo.case"(%23) ({
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %25 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i8>) -> tensor<6xi8>
      %26 = stablehlo.add %arg1, %25 : tensor<6xi8>
      stablehlo.return %26 : tensor<6xi8>
    }, {
      %25 = stablehlo.slice %arg1 [0:1] : (tensor<6xi8>) -> tensor<1xi8>
      %26 = stablehlo.reshape %25 : (tensor<1xi8>) -> tensor<i8>
      %c_9 = stablehlo.constant dense<1> : tensor<i8>
      %27 = stablehlo.compare GT, %26, %c_9, SIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
      %28 = stablehlo.convert %27 : (tensor<i1>) -> tensor<i32>
      %29 = "stablehlo.case"(%28) ({
        %30 = stablehlo.negate %arg1 : tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }, {
        %30 = func.call @_flip(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
        stablehlo.return %30 : tensor<6xi8>
      }) : (tensor<i32>) -> tensor<6xi8>
      stablehlo.return %29 : tensor<6xi8>
    }, {
      %25 = func.call @sort(%arg1) : (tensor<6xi8>) -> tensor<6xi8>
      stablehlo.return %25 : tensor<6xi8>
    }) : (tensor<i32>) -> tensor<6xi8>
    return %4, %9, %14, %19, %24 : tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>
  }
  func.func private @_flip(%arg0: tensor<6xi8>) -> tensor<6xi8> {
    %0 = stablehlo.reverse %arg0, dims = [0] : tensor<6xi8>
    return %0 : tensor<6xi8>
  }
  func.func private @sort(%arg0: tensor<6xi8>) -> tensor<6xi8> {
    %0 = "stablehlo.sort"(%arg0) <{dimension = 0 : i64, is_stable = true}> ({
    ^bb0(%arg1: tensor<i8>, %arg2: tensor<i8>):
      %1 = stablehlo.compare LT, %arg1, %arg2, SIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
      stablehlo.return %1 : tensor<i1>
    }) : (tensor<6xi8>) -> tensor<6xi8>
    return %0 : tensor<6xi8>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[-1, 0, 1, 2, 3]> : tensor<5xi64>
    %in1 = stablehlo.constant dense<[0, 7, -128, 127, -1, 9]> : tensor<6xi8>
    %wanted0 = stablehlo.constant dense<[1, 8, -127, -128, 0, 10]> : tensor<6xi8>
    %wanted1 = stablehlo.constant dense<[1, 8, -127, -128, 0, 10]> : tensor<6xi8>
    %wanted2 = stablehlo.constant dense<[0, -7, -128, -127, 1, -9]> : tensor<6xi8>
    %wanted3 = stablehlo.constant dense<[-128, -1, 0, 7, 9, 127]> : tensor<6xi8>
    %wanted4 = stablehlo.constant dense<[-128, -1, 0, 7, 9, 127]> : tensor<6xi8>
    %got:5 = call @compute(%in0, %in1) : (tensor<5xi64>, tensor<6xi8>) -> (tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#1, %wanted1) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#2, %wanted2) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#3, %wanted3) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#4, %wanted4) {has_side_effect = true} : (tensor<6xi8>, tensor<6xi8>) -> ()
    return
  }
}
