// A small two-layer classifier in StableHLO. Its weights are made up.
module @classifier {
  func.func public @main(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
    // The hidden layer.
    %w1 = stablehlo.constant dense<[[0.5, -1.0, 0.25, 0.0], [1.5, 0.5, -0.5, 1.0], [-0.25, 0.75, 1.0, -1.0]]> : tensor<3x4xf32>
    %h = stablehlo.dot_general %x, %w1, contracting_dims = [1] x [0] : (tensor<1x3xf32>, tensor<3x4xf32>) -> tensor<1x4xf32>
    %active = call @relu(%h) : (tensor<1x4xf32>) -> tensor<1x4xf32>
    %seen = probe.record %active : tensor<1x4xf32>

    // The output layer.
    %w2 = stablehlo.constant dense<[[1.0, -1.0], [0.5, 0.5], [-0.75, 1.0], [0.25, 0.0]]> : tensor<4x2xf32>
    %logits = stablehlo.dot_general %seen, %w2, contracting_dims = [1] x [0] : (tensor<1x4xf32>, tensor<4x2xf32>) -> tensor<1x2xf32>
    %odds = call @softmax(%logits) : (tensor<1x2xf32>) -> tensor<1x2xf32>
    return %odds : tensor<1x2xf32>
  }

  func.func private @relu(%x: tensor<1x4xf32>) -> tensor<1x4xf32> {
    %zero = stablehlo.constant dense<0.0> : tensor<1x4xf32>
    %y = stablehlo.maximum %x, %zero : tensor<1x4xf32>
    return %y : tensor<1x4xf32>
  }

  func.func private @softmax(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
    %exp = stablehlo.exponential %x : tensor<1x2xf32>
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %sum = stablehlo.reduce(%exp init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<1x2xf32>, tensor<f32>) -> tensor<1xf32>
    %spread = stablehlo.broadcast_in_dim %sum, dims = [0] : (tensor<1xf32>) -> tensor<1x2xf32>
    %y = stablehlo.divide %exp, %spread : tensor<1x2xf32>
    return %y : tensor<1x2xf32>
  }
}
