module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2x3xcomplex<f32>>, %arg1: tensor<complex<f32>>) -> (tensor<6x4xcomplex<f32>> {jax.result_info = "result[0]"}) {
    %0 = stablehlo.pad %arg0, %arg1, low = [1, 0], high = [2, 1], interior = [1, 0] : (tensor<2x3xcomplex<f32>>, tensor<complex<f32>>) -> tensor<6x4xcomplex<f32>>
    return %0 : tensor<6x4xcomplex<f32>>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[(0.00193483033,-2.19420937E-4), (0.00127348758,4.48977662E-4), (-3.29087314E-4,5.90837153E-4)], [(-6.02886139E-4,9.34751471E-4), (0.00105616613,0.00103169144), (6.8991445E-5,0.00115047826)]]> : tensor<2x3xcomplex<f32>>
    %in1 = stablehlo.constant dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f32>>
    %wanted0 = stablehlo.constant dense<[[(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)], [(0.00193483033,-2.19420937E-4), (0.00127348758,4.48977662E-4), (-3.29087314E-4,5.90837153E-4), (0.000000e+00,0.000000e+00)], [(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)], [(-6.02886139E-4,9.34751471E-4), (0.00105616613,0.00103169144), (6.8991445E-5,0.00115047826), (0.000000e+00,0.000000e+00)], [(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)], [(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)]]> : tensor<6x4xcomplex<f32>>
    %got:1 = call @compute(%in0, %in1) : (tensor<2x3xcomplex<f32>>, tensor<complex<f32>>) -> (tensor<6x4xcomplex<f32>>)
    stablehlo.custom_call @check.expect_almost_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<6x4xcomplex<f32>>, tensor<6x4xcomplex<f32>>) -> ()
    return
  }
}
