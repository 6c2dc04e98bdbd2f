module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2x1x6xf32>, %arg1: tensor<2x4x6xf32>) -> (tensor<2x4x6xf32> {jax.result_info = "result[0]"}) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.pad %arg1, %cst, low = [0, 0, 0], high = [0, 0, 0], interior = [0, 0, 0] : (tensor<2x4x6xf32>, tensor<f32>) -> tensor<2x4x6xf32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = "stablehlo.select_and_scatter"(%0, %arg0, %cst_0) <{padding = dense<0> : tensor<3x2xi64>, window_dimensions = array<i64: 1, 3, 1>, window_strides = array<i64: 1, 2, 1>}> ({
    ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
      %3 = stablehlo.compare GE, %arg2, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %3 : tensor<i1>
    }, {
    ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
      %3 = stablehlo.add %arg2, %arg3 : tensor<f32>
      stablehlo.return %3 : tensor<f32>
    }) : (tensor<2x4x6xf32>, tensor<2x1x6xf32>, tensor<f32>) -> tensor<2x4x6xf32>
    %2 = stablehlo.slice %1 [0:2, 0:4, 0:6] : (tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
    return %2 : tensor<2x4x6xf32>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[[2.39799643, -4.6725378, 5.63506222, 4.40071678, 0.787483394, -1.97140908]], [[-0.464880258, 0.532402754, 2.95564723, -1.79228604, 6.41418648, -5.99432755]]]> : tensor<2x1x6xf32>
    %in1 = stablehlo.constant dense<[[[-1.69895685, -3.47504067, -3.84418869, -3.55266929, -1.24065244, 2.54933405], [-1.5904367, -2.02362418, 1.92621017, 5.56642914, 4.76325035, 3.37021351], [0.955803215, -0.63829714, 2.4505055, 1.67708528, 0.133790329, 1.7578305], [0.239569828, -3.42927384, 2.16202569, -6.57817173, -2.23014212, -3.84479451]], [[-2.202080e+00, -4.79527283, -0.107197888, 0.91243124, -4.53693295, -5.41096258], [5.07949877, -3.04316616, -2.4412086, 0.781457663, 3.74683094, 2.67238355], [-0.111513168, 0.191741645, -5.391100e-01, -1.87434912, -5.08687353, -1.48028934], [-3.50856543, 0.061959222, -4.661340e+00, -7.1538353, -3.43810177, 3.58245444]]]> : tensor<2x4x6xf32>
    %wanted0 = stablehlo.constant dense<[[[0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 4.40071678, 0.787483394, -1.97140908], [2.39799643, -4.6725378, 5.63506222, 0.000000e+00, 0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]], [[0.000000e+00, 0.000000e+00, 2.95564723, -1.79228604, 0.000000e+00, 0.000000e+00], [-0.464880258, 0.000000e+00, 0.000000e+00, 0.000000e+00, 6.41418648, -5.99432755], [0.000000e+00, 0.532402754, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]]]> : tensor<2x4x6xf32>
    %got:1 = call @compute(%in0, %in1) : (tensor<2x1x6xf32>, tensor<2x4x6xf32>) -> (tensor<2x4x6xf32>)
    stablehlo.custom_call @check.expect_close(%got#0, %wanted0) {has_side_effect = true} : (tensor<2x4x6xf32>, tensor<2x4x6xf32>) -> ()
    return
  }
}
