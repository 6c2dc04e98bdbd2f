module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func private @compute(%arg0: tensor<2xui64>) -> (tensor<2xui64> {jax.result_info = "result[0]"}, tensor<3x5xui32> {jax.result_info = "result[1]"}, tensor<2xui64> {jax.result_info = "result[2]"}, tensor<3x2xui8> {jax.result_info = "result[3]"}, tensor<2xui64> {jax.result_info = "result[4]"}, tensor<3xui64> {jax.result_info = "result[5]"}, tensor<2xui64> {jax.result_info = "result[6]"}, tensor<3x5xui32> {jax.result_info = "result[7]"}, tensor<2xui64> {jax.result_info = "result[8]"}, tensor<3x2xui8> {jax.result_info = "result[9]"}, tensor<2xui64> {jax.result_info = "result[10]"}, tensor<3xui64> {jax.result_info = "result[11]"}) {
    %output_state, %output = stablehlo.rng_bit_generator %arg0, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x5xui32>)
    %output_state_0, %output_1 = stablehlo.rng_bit_generator %arg0, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x2xui8>)
    %output_state_2, %output_3 = stablehlo.rng_bit_generator %arg0, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>)
    %output_state_4, %output_5 = stablehlo.rng_bit_generator %arg0, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x5xui32>)
    %output_state_6, %output_7 = stablehlo.rng_bit_generator %arg0, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x2xui8>)
    %output_state_8, %output_9 = stablehlo.rng_bit_generator %arg0, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>)
    return %output_state, %output, %output_state_0, %output_1, %output_state_2, %output_3, %output_state_4, %output_5, %output_state_6, %output_7, %output_state_8, %output_9 : tensor<2xui64>, tensor<3x5xui32>, tensor<2xui64>, tensor<3x2xui8>, tensor<2xui64>, tensor<3xui64>, tensor<2xui64>, tensor<3x5xui32>, tensor<2xui64>, tensor<3x2xui8>, tensor<2xui64>, tensor<3xui64>
  }
  func.func public @main() {
    %in0 = stablehlo.constant dense<[7, 18446744073709551614]> : tensor<2xui64>
    %wanted0 = stablehlo.constant dense<7> : tensor<2xui64>
    %wanted1 = stablehlo.constant dense<[[3290684823, 2706353130, 3493762567, 1599218323, 3901892970], [2964889903, 1334547408, 407867057, 314635895, 730828980], [639261804, 993937400, 1271531411, 2450972709, 4036977864]]> : tensor<3x5xui32>
    %wanted2 = stablehlo.constant dense<[7, 1]> : tensor<2xui64>
    %wanted3 = stablehlo.constant dense<[[151, 234], [7, 147], [106, 185]]> : tensor<3x2xui8>
    %wanted4 = stablehlo.constant dense<[7, 1]> : tensor<2xui64>
    %wanted5 = stablehlo.constant dense<[11623698188067921303, 6868590399942727175, 13563526760692328810]> : tensor<3xui64>
    %wanted6 = stablehlo.constant dense<[7, 2]> : tensor<2xui64>
    %wanted7 = stablehlo.constant dense<[[731124889, 1801596454, 4035119119, 8649945, 3825527345], [2929620239, 4033760259, 866587273, 2720144846, 492154188], [229061487, 1186289172, 4225153768, 1336138106, 1965781062]]> : tensor<3x5xui32>
    %wanted8 = stablehlo.constant dense<[7, 0]> : tensor<2xui64>
    %wanted9 = stablehlo.constant dense<[[153, 38], [15, 217], [49, 15]]> : tensor<3x2xui8>
    %wanted10 = stablehlo.constant dense<[7, 0]> : tensor<2xui64>
    %wanted11 = stablehlo.constant dense<[7737797851250693273, 37151234922317839, 12582623120030231089]> : tensor<3xui64>
    %got:12 = call @compute(%in0) : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x5xui32>, tensor<2xui64>, tensor<3x2xui8>, tensor<2xui64>, tensor<3xui64>, tensor<2xui64>, tensor<3x5xui32>, tensor<2xui64>, tensor<3x2xui8>, tensor<2xui64>, tensor<3xui64>)
    stablehlo.custom_call @check.expect_eq(%got#0, %wanted0) {has_side_effect = true} : (tensor<2xui64>, tensor<2xui64>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#1, %wanted1) {has_side_effect = true} : (tensor<3x5xui32>, tensor<3x5xui32>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#2, %wanted2) {has_side_effect = true} : (tensor<2xui64>, tensor<2xui64>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#3, %wanted3) {has_side_effect = true} : (tensor<3x2xui8>, tensor<3x2xui8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#4, %wanted4) {has_side_effect = true} : (tensor<2xui64>, tensor<2xui64>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#5, %wanted5) {has_side_effect = true} : (tensor<3xui64>, tensor<3xui64>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#6, %wanted6) {has_side_effect = true} : (tensor<2xui64>, tensor<2xui64>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#7, %wanted7) {has_side_effect = true} : (tensor<3x5xui32>, tensor<3x5xui32>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#8, %wanted8) {has_side_effect = true} : (tensor<2xui64>, tensor<2xui64>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#9, %wanted9) {has_side_effect = true} : (tensor<3x2xui8>, tensor<3x2xui8>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#10, %wanted10) {has_side_effect = true} : (tensor<2xui64>, tensor<2xui64>) -> ()
    stablehlo.custom_call @check.expect_eq(%got#11, %wanted11) {has_side_effect = true} : (tensor<3xui64>, tensor<3xui64>) -> ()
    return
  }
}
