module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2x3x4xf64>) -> (tensor<2x3x3xcomplex<f64>> {jax.result_info = "result[0]"}, tensor<2x3x6xf64> {jax.result_info = "result[1]"}, tensor<2x3x4xcomplex<f64>> {jax.result_info = "result[2]"}) {
    %0 = call @fft(%arg0) : (tensor<2x3x4xf64>) -> tensor<2x3x3xcomplex<f64>>
    %1 = stablehlo.convert %arg0 : (tensor<2x3x4xf64>) -> tensor<2x3x4xcomplex<f64>>
    %cst = stablehlo.constant dense<(0.000000e+00,1.000000e+00)> : tensor<complex<f64>>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<complex<f64>>) -> tensor<2x3x4xcomplex<f64>>
    %3 = stablehlo.multiply %1, %2 : tensor<2x3x4xcomplex<f64>>
    %cst_0 = stablehlo.constant dense<(1.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<complex<f64>>) -> tensor<2x3x4xcomplex<f64>>
    %5 = stablehlo.add %3, %4 : tensor<2x3x4xcomplex<f64>>
    %6 = call @fft_0(%5) : (tensor<2x3x4xcomplex<f64>>) -> tensor<2x3x6xf64>
    %7 = call @fft_1(%arg0) : (tensor<2x3x4xf64>) -> tensor<2x3x4xcomplex<f64>>
    return %0, %6, %7 : tensor<2x3x3xcomplex<f64>>, tensor<2x3x6xf64>, tensor<2x3x4xcomplex<f64>>
  }
  func.func private @fft(%arg0: tensor<2x3x4xf64>) -> tensor<2x3x3xcomplex<f64>> {
    %0 = stablehlo.fft %arg0, type = RFFT, length = [2, 3, 4] : (tensor<2x3x4xf64>) -> tensor<2x3x3xcomplex<f64>>
    return %0 : tensor<2x3x3xcomplex<f64>>
  }
  func.func private @fft_0(%arg0: tensor<2x3x4xcomplex<f64>>) -> tensor<2x3x6xf64> {
    %0 = stablehlo.fft %arg0, type = IRFFT, length = [2, 3, 6] : (tensor<2x3x4xcomplex<f64>>) -> tensor<2x3x6xf64>
    return %0 : tensor<2x3x6xf64>
  }
  func.func private @fft_1(%arg0: tensor<2x3x4xf64>) -> tensor<2x3x4xcomplex<f64>> {
    %0 = stablehlo.convert %arg0 : (tensor<2x3x4xf64>) -> tensor<2x3x4xcomplex<f64>>
    %1 = stablehlo.fft %0, type = IFFT, length = [4] : (tensor<2x3x4xcomplex<f64>>) -> tensor<2x3x4xcomplex<f64>>
    return %1 : tensor<2x3x4xcomplex<f64>>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[[0.000000e+00, 1.250000e-01, 2.500000e-01, 3.750000e-01], [5.000000e-01, 6.250000e-01, 7.500000e-01, 8.750000e-01], [1.000000e+00, 1.125000e+00, 1.250000e+00, 1.375000e+00]], [[1.500000e+00, 1.625000e+00, 1.750000e+00, 1.875000e+00], [2.000000e+00, 2.125000e+00, 2.250000e+00, 2.375000e+00], [2.500000e+00, 2.625000e+00, 2.750000e+00, 2.875000e+00]]]> : tensor<2x3x4xf64>
    %wanted0 = stablehlo.constant dense<[[[(3.450000e+01,0.000000e+00), (-1.500000e+00,1.500000e+00), (-1.500000e+00,0.000000e+00)], [(-6.000000e+00,3.4641016151377544), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)], [(-6.000000e+00,-3.4641016151377544), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)]], [[(-1.800000e+01,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)], [(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)], [(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)]]]> : tensor<2x3x3xcomplex<f64>>
    %wanted1 = stablehlo.constant dense<[[[1.000000e+00, -0.82994101196008696, 0.036084391824351608, 0.000000e+00, -0.036084391824351608, 0.82994101196008696], [0.14433756729740643, 0.14433756729740643, 0.000000e+00, 0.000000e+00, 0.000000e+00, -0.14433756729740643], [-0.14433756729740643, 0.14433756729740643, 0.000000e+00, 0.000000e+00, 0.000000e+00, -0.14433756729740643]], [[0.000000e+00, 0.43301270189221924, 0.000000e+00, 0.000000e+00, 0.000000e+00, -0.43301270189221924], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]]]> : tensor<2x3x6xf64>
    %wanted2 = stablehlo.constant dense<[[[(1.875000e-01,0.000000e+00), (-6.250000e-02,-6.250000e-02), (-6.250000e-02,0.000000e+00), (-6.250000e-02,6.250000e-02)], [(6.875000e-01,0.000000e+00), (-6.250000e-02,-6.250000e-02), (-6.250000e-02,0.000000e+00), (-6.250000e-02,6.250000e-02)], [(1.187500e+00,0.000000e+00), (-6.250000e-02,-6.250000e-02), (-6.250000e-02,0.000000e+00), (-6.250000e-02,6.250000e-02)]], [[(1.687500e+00,0.000000e+00), (-6.250000e-02,-6.250000e-02), (-6.250000e-02,0.000000e+00), (-6.250000e-02,6.250000e-02)], [(2.187500e+00,0.000000e+00), (-6.250000e-02,-6.250000e-02), (-6.250000e-02,0.000000e+00), (-6.250000e-02,6.250000e-02)], [(2.687500e+00,0.000000e+00), (-6.250000e-02,-6.250000e-02), (-6.250000e-02,0.000000e+00), (-6.250000e-02,6.250000e-02)]]]> : tensor<2x3x4xcomplex<f64>>
    %got:3 = call @compute(%in0) : (tensor<2x3x4xf64>) -> (tensor<2x3x3xcomplex<f64>>, tensor<2x3x6xf64>, tensor<2x3x4xcomplex<f64>>)
    stablehlo.custom_call @check.expect_almost_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<2x3x3xcomplex<f64>>, tensor<2x3x3xcomplex<f64>>) -> ()
    stablehlo.custom_call @check.expect_almost_eq(%got#1, %wanted1) {has_side_effect = true} : (tensor<2x3x6xf64>, tensor<2x3x6xf64>) -> ()
    stablehlo.custom_call @check.expect_almost_eq(%got#2, %wanted2) {has_side_effect = true} : (tensor<2x3x4xcomplex<f64>>, tensor<2x3x4xcomplex<f64>>) -> ()
    return
  }
}
