module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<5x7xf16>) -> (tensor<5x7xf16> {jax.result_info = "result[0]"}) {
    %0 = "stablehlo.sort"(%arg0) <{dimension = 0 : i64, is_stable = false}> ({
    ^bb0(%arg1: tensor<f16>, %arg2: tensor<f16>):
      %cst = stablehlo.constant dense<0.000000e+00> : tensor<f16>
      %1 = stablehlo.compare EQ, %arg1, %cst, FLOAT : (tensor<f16>, tensor<f16>) -> tensor<i1>
      %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f16>
      %2 = stablehlo.select %1, %cst_0, %arg1 : tensor<i1>, tensor<f16>
      %3 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f16>, tensor<f16>) -> tensor<i1>
      %cst_1 = stablehlo.constant dense<0x7E00> : tensor<f16>
      %4 = stablehlo.select %3, %cst_1, %2 : tensor<i1>, tensor<f16>
      %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f16>
      %5 = stablehlo.compare EQ, %arg2, %cst_2, FLOAT : (tensor<f16>, tensor<f16>) -> tensor<i1>
      %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f16>
      %6 = stablehlo.select %5, %cst_3, %arg2 : tensor<i1>, tensor<f16>
      %7 = stablehlo.compare NE, %arg2, %arg2, FLOAT : (tensor<f16>, tensor<f16>) -> tensor<i1>
      %cst_4 = stablehlo.constant dense<0x7E00> : tensor<f16>
      %8 = stablehlo.select %7, %cst_4, %6 : tensor<i1>, tensor<f16>
      %9 = stablehlo.compare LT, %4, %8, TOTALORDER : (tensor<f16>, tensor<f16>) -> tensor<i1>
      stablehlo.return %9 : tensor<i1>
    }) : (tensor<5x7xf16>) -> tensor<5x7xf16>
    return %0 : tensor<5x7xf16>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[-1.022460e+00, 1.822510e-01, 4.558590e+00, -6.046880e+00, 1.831050e+00, 2.253910e+00, -7.816400e+00], [-2.914060e+00, -3.755860e+00, -3.205080e+00, -2.158200e-01, 2.886720e+00, -1.652340e+00, 3.832030e+00], [-3.402340e+00, 1.109620e-01, -2.417970e+00, -2.519230e-02, 4.015630e+00, 6.328130e-01, 1.598630e+00], [-7.685550e-01, -1.757810e+00, -1.474610e+00, -4.546880e+00, 3.316410e+00, 3.148440e+00, 2.480470e+00], [1.781250e+00, 1.058590e+00, 9.307860e-02, -4.724120e-01, 9.511710e-01, -3.845700e+00, -6.650390e-01]]> : tensor<5x7xf16>
    %wanted0 = stablehlo.constant dense<[[-3.402340e+00, -3.755860e+00, -3.205080e+00, -6.046880e+00, 9.511710e-01, -3.845700e+00, -7.816400e+00], [-2.914060e+00, -1.757810e+00, -2.417970e+00, -4.546880e+00, 1.831050e+00, -1.652340e+00, -6.650390e-01], [-1.022460e+00, 1.109620e-01, -1.474610e+00, -4.724120e-01, 2.886720e+00, 6.328130e-01, 1.598630e+00], [-7.685550e-01, 1.822510e-01, 9.307860e-02, -2.158200e-01, 3.316410e+00, 2.253910e+00, 2.480470e+00], [1.781250e+00, 1.058590e+00, 4.558590e+00, -2.519230e-02, 4.015630e+00, 3.148440e+00, 3.832030e+00]]> : tensor<5x7xf16>
    %got:1 = call @compute(%in0) : (tensor<5x7xf16>) -> (tensor<5x7xf16>)
    stablehlo.custom_call @check.expect_close(%got#0, %wanted0) {has_side_effect = true} : (tensor<5x7xf16>, tensor<5x7xf16>) -> ()
    return
  }
}
