module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<4x4xcomplex<f32>>, %arg1: tensor<4x1xcomplex<f32>>) -> (tensor<4x1xcomplex<f32>> {jax.result_info = "result[0]"}) {
    %0 = "stablehlo.triangular_solve"(%arg0, %arg1) <{left_side = true, lower = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>, unit_diagonal = true}> : (tensor<4x4xcomplex<f32>>, tensor<4x1xcomplex<f32>>) -> tensor<4x1xcomplex<f32>>
    return %0 : tensor<4x1xcomplex<f32>>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[[(3.38188934,1.83370531), (-0.358751506,3.18038845), (-0.877193987,2.73843575), (-1.37383163,1.87059343)], [(-2.03711438,-1.34765542), (-3.47265124,-1.94276476), (-2.280810e+00,1.74545443), (-2.60185647,0.801537513)], [(-4.60041332,-2.39652562), (-0.725937068,2.35471725), (-3.55458307,3.04456544), (1.557160e+00,-3.31923842)], [(-2.43406749,-1.16162169), (0.703738093,0.0798917412), (2.04336429,4.77094126), (5.25976419,-2.03333569)]]> : tensor<4x4xcomplex<f32>>
    %in1 = stablehlo.constant dense<[[(-4.2610364,0.637180448)], [(-4.59036112,3.0073843)], [(-3.6880064,-1.9465251)], [(5.49804068,-3.28828263)]]> : tensor<4x1xcomplex<f32>>
    %wanted0 = stablehlo.constant dense<[[(200.647705,-108.680771)], [(41.4279366,41.236763)], [(-1.33474159,21.4231644)], [(5.49804068,-3.28828263)]]> : tensor<4x1xcomplex<f32>>
    %got:1 = call @compute(%in0, %in1) : (tensor<4x4xcomplex<f32>>, tensor<4x1xcomplex<f32>>) -> (tensor<4x1xcomplex<f32>>)
    stablehlo.custom_call @check.expect_almost_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<4x1xcomplex<f32>>, tensor<4x1xcomplex<f32>>) -> ()
    return
  }
}
