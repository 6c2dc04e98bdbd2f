defmodule StableHLO do
  @moduledoc "The ops of StableHLO that JAX exports, on tensors of static shape."

  use Beaver.Slang, name: "stablehlo", short_forms: true

  alias StableHLO.{Regions, Rule, Shapes, Slices, Syntax, Windows}

  @typed "attr-dict `:` functional-type(operands, results)"
  @same ["operands attr-dict `:` type(operands, results)", "operands #{@typed}"]
  @struct "`<` struct(params) `>`"
  @with_body [:recursively_pure, implicit_terminator: :return]

  # Types

  defconstraint whole, do: base("!builtin.integer")
  defconstraint real, do: any_of([Type.f16(), Type.bf16(), Type.f32(), Type.f64()])
  defconstraint inexact, do: any_of([^real, complex_of(^real)])
  defconstraint tensor, do: tensor_of(any_of([^whole, ^inexact]))
  defconstraint tensors, do: variadic(^tensor, mixed: true)
  defconstraint dimensions, do: optional(list_of(integer()), default: [])
  defconstraint pairs, do: typed(tensor_of(Type.i64()))

  # Attributes

  defenum comparison_direction, ~w(EQ NE GE GT LE LT)a, format: "$value"
  defenum comparison_type, ~w(NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED)a, format: "$value"
  defenum precision, ~w(DEFAULT HIGH HIGHEST)a, format: "$value"
  defenum fft_kind, ~w(FFT IFFT RFFT IRFFT)a, name: "fft_type", format: "$value"
  defenum rng_algorithm, ~w(DEFAULT THREE_FRY PHILOX)a, format: "$value"

  defenum transposition, [NO_TRANSPOSE: 1, TRANSPOSE: 2, ADJOINT: 3],
    name: "transpose",
    format: "$value"

  defattr dot(
            lhs_batching_dimensions = ^dimensions,
            rhs_batching_dimensions = ^dimensions,
            lhs_contracting_dimensions = ^dimensions,
            rhs_contracting_dimensions = ^dimensions
          ),
          format: @struct

  defattr dot_algorithm(
            lhs_precision_type = any(),
            rhs_precision_type = any(),
            accumulation_type = any(),
            lhs_component_count = integer(),
            rhs_component_count = integer(),
            num_primitive_operations = integer(),
            allow_imprecise_accumulation = boolean()
          ),
          format: @struct

  @doc "For each tensor: its two named dimensions (`b` and `f`, or `o` and `i`), then the spatial ones."
  defattr conv(
            input = list_of(integer()),
            kernel = list_of(integer()),
            output = list_of(integer())
          ),
          format: "`<` custom<Layouts>($input, $kernel, $output) `>`"

  defattr gathering(
            offset_dims = ^dimensions,
            collapsed_slice_dims = ^dimensions,
            operand_batching_dims = ^dimensions,
            start_indices_batching_dims = ^dimensions,
            start_index_map = ^dimensions,
            index_vector_dim = optional(integer(), default: 0)
          ),
          name: "gather",
          format: @struct

  defattr scattering(
            update_window_dims = ^dimensions,
            inserted_window_dims = ^dimensions,
            input_batching_dims = ^dimensions,
            scatter_indices_batching_dims = ^dimensions,
            scatter_dims_to_operand_dims = ^dimensions,
            index_vector_dim = optional(integer(), default: 0)
          ),
          name: "scatter",
          format: @struct

  # Elementwise ops

  for {element, names} <- [
        {quote(do: any()), ~w(negate sign)a},
        {quote(do: ^whole), ~w(not popcnt count_leading_zeros)a},
        {quote(do: ^real), ~w(ceil floor round_nearest_afz round_nearest_even)a},
        {quote(do: ^inexact),
         ~w(cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan tanh)a}
      ],
      name <- names do
    defop unquote(name)(operand = all_of([^tensor, tensor_of(unquote(element))])),
      results: [result: operand],
      traits: [:pure, :elementwise],
      format: @same
  end

  for {element, traits, names} <- [
        {quote(do: any()), [:commutative], ~w(add maximum minimum multiply)a},
        {quote(do: any()), [], ~w(divide power remainder subtract)a},
        {quote(do: ^whole), [:commutative], ~w(and or xor)a},
        {quote(do: ^whole), [], ~w(shift_left shift_right_arithmetic shift_right_logical)a},
        {quote(do: ^inexact), [], ~w(atan2)a}
      ],
      name <- names do
    defop unquote(name)(lhs = all_of([^tensor, tensor_of(unquote(element))]), rhs = lhs),
      results: [result: lhs],
      traits: unquote([:pure, :elementwise | traits]),
      format: @same
  end

  for {name, element} <- [
        abs: quote(do: any_of([^whole, ^real])),
        real: quote(do: ^real),
        imag: quote(do: ^real)
      ] do
    defop unquote(name)(
            operand =
              tensor_of(any_of([complex_of(part = unquote(element)), part]), shape = any())
          ),
          results: [result: tensor_of(part, shape)],
          traits: [:pure, :elementwise],
          format: @same
  end

  defop complex(
          lhs = tensor_of(part = any_of([Type.f32(), Type.f64()]), shape = any()),
          rhs = lhs
        ),
        results: [result: tensor_of(complex_of(part), shape)],
        traits: [:pure, :elementwise],
        format: ["operands attr-dict `:` type($result)", "operands #{@typed}"]

  defop is_finite(x = tensor_of(^real, shape = any())),
    results: [result: tensor_of(Type.i1(), shape)],
    traits: [:pure, :elementwise],
    format: "$x #{@typed}"

  defop convert(operand = ^tensor),
    results: [result: ^tensor],
    traits: [:pure, :elementwise],
    format: @same

  defop compare(lhs = all_of([^tensor, tensor_of(any(), shape = any())]), rhs = lhs),
    attributes: [
      comparison_direction: comparison_direction(),
      compare_type: optional(comparison_type())
    ],
    results: [result: tensor_of(Type.i1(), shape)],
    traits: [:pure, :elementwise],
    format: "$comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)? #{@typed}"

  defop select(pred = tensor_of(Type.i1()), on_true = ^tensor, on_false = on_true),
    results: [result: on_true],
    traits: [:pure],
    verify: Rule.check(&Shapes.select/1),
    format: ["operands attr-dict `:` type($pred) `,` type($result)", "operands #{@typed}"]

  defop clamp(
          min = tensor_of(element = any()),
          operand = all_of([^tensor, tensor_of(element)]),
          max = tensor_of(element)
        ),
        results: [result: operand],
        traits: [:pure],
        verify: Rule.check(&Shapes.clamp/1),
        format: @same

  defop reduce_precision(operand = tensor_of(^real)),
    attributes: [exponent_bits: integer(Type.i32()), mantissa_bits: integer(Type.i32())],
    results: [result: operand],
    traits: [:pure, :elementwise],
    verify: Rule.check(&Shapes.reduce_precision/1),
    format:
      "$operand `,` `format` `=` custom<FloatFormat>($exponent_bits, $mantissa_bits) attr-dict `:` type($operand)"

  # Making and moving elements

  defop constant(),
    attributes: [value: typed(result = ^tensor)],
    results: [result: result],
    traits: [:pure, :constant_like],
    format: "attr-dict $value"

  defop iota(),
    attributes: [iota_dimension: integer()],
    results: [result: ^tensor],
    traits: [:pure],
    verify: Rule.check(&Shapes.iota/1),
    format: "`dim` `=` $iota_dimension attr-dict `:` type($result)"

  defop bitcast_convert(operand = ^tensor),
    results: [result: ^tensor],
    traits: [:pure],
    verify: Rule.check(&Shapes.bitcast_convert/1),
    format: "$operand #{@typed}"

  defop reshape(operand = tensor_of(element = any())),
    results: [result: tensor_of(element)],
    traits: [:pure],
    verify: Rule.check(&Shapes.reshape/1),
    format: "$operand #{@typed}"

  defop broadcast_in_dim(operand = tensor_of(element = any())),
    attributes: [broadcast_dimensions: dense_array()],
    results: [result: tensor_of(element)],
    traits: [:pure],
    verify: Rule.check(&Shapes.broadcast_in_dim/1),
    format: "$operand `,` `dims` `=` $broadcast_dimensions #{@typed}"

  defop transpose(operand = ^tensor),
    attributes: [permutation: dense_array()],
    results: [result: ^tensor],
    traits: [:pure],
    interfaces: [result_types: Rule.infer(&Shapes.transpose/1)],
    format: "$operand `,` `dims` `=` $permutation #{@typed}"

  defop reverse(operand = ^tensor),
    attributes: [dimensions: dense_array()],
    results: [result: operand],
    traits: [:pure],
    verify: Rule.check(&Shapes.reverse/1),
    format: "$operand `,` `dims` `=` $dimensions attr-dict `:` type($operand)"

  defop concatenate(inputs = ^tensors),
    attributes: [dimension: integer()],
    results: [result: ^tensor],
    traits: [:pure],
    interfaces: [result_types: Rule.infer(&Shapes.concatenate/1)],
    format: "$inputs `,` `dim` `=` $dimension #{@typed}"

  defop pad(operand = tensor_of(element = any()), padding_value = tensor_of(element, [])),
    attributes: [
      edge_padding_low: dense_array(),
      edge_padding_high: dense_array(),
      interior_padding: dense_array()
    ],
    results: [result: ^tensor],
    traits: [:pure],
    interfaces: [result_types: Rule.infer(&Shapes.pad/1)],
    format: """
    operands `,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high
    `,` `interior` `=` $interior_padding #{@typed}
    """

  # Slices

  defop slice(operand = ^tensor),
    attributes: [
      start_indices: dense_array(),
      limit_indices: dense_array(),
      strides: dense_array()
    ],
    results: [result: ^tensor],
    traits: [:pure],
    interfaces: [result_types: Rule.infer(&Slices.slice/1)],
    format: "$operand custom<Ranges>($start_indices, $limit_indices, $strides) #{@typed}"

  defop dynamic_slice(operand = ^tensor, start_indices = variadic(tensor_of(^whole, []))),
    attributes: [slice_sizes: dense_array()],
    results: [result: ^tensor],
    traits: [:pure],
    interfaces: [result_types: Rule.infer(&Slices.dynamic_slice/1)],
    format: "operands `,` `sizes` `=` $slice_sizes #{@typed}"

  defop dynamic_update_slice(
          operand = tensor_of(element = any()),
          update = tensor_of(element),
          start_indices = variadic(tensor_of(^whole, []))
        ),
        results: [result: operand],
        traits: [:pure],
        verify: Rule.check(&Slices.dynamic_update_slice/1),
        format: "operands #{@typed}"

  defop gather(operand = ^tensor, start_indices = tensor_of(^whole)),
    attributes: [
      dimension_numbers: base(gathering()),
      slice_sizes: dense_array(),
      indices_are_sorted: optional(boolean())
    ],
    results: [result: ^tensor],
    traits: [:pure],
    interfaces: [result_types: Rule.infer(&Slices.gather/1)]

  defop scatter(inputs = ^tensors, scatter_indices = tensor_of(^whole), updates = ^tensors),
    attributes: [
      scatter_dimension_numbers: base(scattering()),
      indices_are_sorted: optional(boolean()),
      unique_indices: optional(boolean())
    ],
    results: [results: inputs],
    regions: [update_computation: {:sized, 1}],
    traits: [:same_variadic_operand_size | @with_body],
    verify: Rule.check(&Slices.scatter/1)

  # Reductions

  defop reduce(inputs = ^tensors, init_values = ^tensors),
    attributes: [dimensions: dense_array()],
    results: [results: ^tensors],
    regions: [body: {:sized, 1}],
    traits: [:same_variadic_operand_size | @with_body],
    interfaces: [result_types: Rule.infer(&Windows.reduce/1)],
    verify: Rule.check(&Regions.reduction/1),
    format: [
      """
      each(`(` $inputs `init` `` `:` $init_values `)`) ` ` `applies` applied($body, $init_values, $init_values)
      `across` `dimensions` `=` $dimensions #{@typed}
      """,
      """
      each(`(` $inputs `init` `` `:` $init_values `)`) `across` `dimensions` `=` $dimensions #{@typed}
      `reducer` each-spaced(`(` argument($body) `,` argument($body) `)`) $body
      """
    ]

  defop reduce_window(inputs = ^tensors, init_values = ^tensors),
    attributes: [
      window_dimensions: dense_array(),
      window_strides: optional(dense_array()),
      base_dilations: optional(dense_array()),
      window_dilations: optional(dense_array()),
      padding: optional(^pairs)
    ],
    results: [results: ^tensors],
    regions: [body: {:sized, 1}],
    traits: [:same_variadic_operand_size | @with_body],
    interfaces: [result_types: Rule.infer(&Windows.reduce_window/1)],
    verify: Rule.check(&Regions.reduction/1)

  defop select_and_scatter(
          operand = tensor_of(element = any()),
          source = tensor_of(element),
          init_value = tensor_of(element, [])
        ),
        attributes: [
          window_dimensions: dense_array(),
          window_strides: optional(dense_array()),
          padding: optional(^pairs)
        ],
        results: [result: operand],
        regions: [select: {:sized, 1}, scatter: {:sized, 1}],
        traits: @with_body,
        verify: Rule.check(&Windows.select_and_scatter/1)

  defop sort(inputs = ^tensors),
    attributes: [dimension: optional(integer(), default: -1), is_stable: optional(boolean())],
    results: [results: inputs],
    regions: [comparator: {:sized, 1}],
    traits: @with_body,
    verify: Rule.check(&Regions.sort/1)

  # Linear algebra, and random bits

  defop dot_general(lhs = ^tensor, rhs = ^tensor),
    attributes: [
      dot_dimension_numbers: base(dot()),
      precision_config: optional(list_of(precision())),
      algorithm: optional(base(dot_algorithm()))
    ],
    results: [result: ^tensor],
    traits: [:pure],
    interfaces: [
      result_types: [infer: Rule.infer(&Shapes.dot_general/1), compatible: &Rule.same_shapes?/2]
    ],
    format: """
    operands `,` custom<DotDimensions>($dot_dimension_numbers)
    (`,` `precision` `=` $precision_config^)? (`,` `algorithm` `=` $algorithm^)? #{@typed}
    """

  defop convolution(lhs = ^tensor, rhs = ^tensor),
    attributes: [
      window_strides: optional(dense_array()),
      padding: optional(^pairs),
      lhs_dilation: optional(dense_array()),
      rhs_dilation: optional(dense_array()),
      window_reversal: optional(dense_array(Type.i1())),
      dimension_numbers: base(conv()),
      feature_group_count: integer(),
      batch_group_count: integer(),
      precision_config: optional(list_of(precision()))
    ],
    results: [result: ^tensor],
    traits: [:pure],
    interfaces: [
      result_types: [infer: Rule.infer(&Windows.convolution/1), compatible: &Rule.same_shapes?/2]
    ],
    format: """
    `(` operands `)` `dim_numbers` `=` custom<ConvDimensions>($dimension_numbers) `,` `window` `=` `{`
    struct(stride = $window_strides, pad = custom<Pairs>($padding), lhs_dilate = $lhs_dilation,
    rhs_dilate = $rhs_dilation, reverse = $window_reversal) `}` #{@typed}
    """

  defop triangular_solve(a = tensor_of(element = ^inexact), b = tensor_of(element)),
    attributes: [
      left_side: boolean(),
      lower: boolean(),
      unit_diagonal: boolean(),
      transpose_a: transposition()
    ],
    results: [result: b],
    traits: [:pure],
    verify: Rule.check(&Shapes.triangular_solve/1)

  defop fft(operand = tensor_of(^inexact)),
    attributes: [fft_type: fft_kind(), fft_length: dense_array()],
    results: [result: ^tensor],
    traits: [:pure],
    interfaces: [result_types: Rule.infer(&Shapes.fft/1)],
    format: "$operand `,` `type` `=` $fft_type `,` `length` `=` $fft_length #{@typed}"

  defop rng_bit_generator(initial_state = tensor_of(Type.ui64(), any_of([[2], [3]]))),
    attributes: [rng_algorithm: rng_algorithm()],
    results: [output_state: initial_state, output: tensor_of(any_of([^whole, ^real]))],
    traits: [:pure],
    format: "$initial_state `,` `algorithm` `=` $rng_algorithm #{@typed}"

  # Control flow

  defop return(values = ^tensors),
    traits: [:pure, :terminator],
    format: "$values attr-dict (`:` type($values)^)?"

  defop while(operand = ^tensors),
    results: [results: operand],
    regions: [
      cond: {:region, args: [operand], size: 1},
      body: {:region, args: [operand], size: 1}
    ],
    traits: [:recursive_memory_effects, implicit_terminator: :return],
    interfaces: [inlining: true],
    verify: Rule.check(&Regions.while/1),
    format: """
    `(` each(name($cond, $body) `=` $operand) `)` (`:` type($operand)^)? attr-dict-with-keyword
    `cond` $cond `do` $body
    """

  for {function, name, selector} <- [
        {:switch, "case", quote(do: Type.i32())},
        {:either, "if", quote(do: Type.i1())}
      ] do
    defop unquote(function)(selector = tensor_of(unquote(selector), [])),
      name: unquote(name),
      results: [results: ^tensors],
      regions: [branches: variadic({:sized, 1})],
      traits: @with_body,
      verify: Rule.check(&Regions.branches/1)
  end

  defop optimization_barrier(operand = ^tensors),
    results: [results: operand],
    traits: [:pure],
    format: "attr-dict ($operand^ `:` type($operand)):(`(` `)`)?"

  defop composite(inputs = ^tensors),
    attributes: [name: string(), decomposition: base("#builtin.symbol_ref")],
    results: [results: ^tensors],
    interfaces: [call: [callee: :decomposition], inlining: true],
    format: "$name $inputs #{@typed}"

  defop custom_call(inputs = ^tensors),
    attributes: [call_target_name: string(), has_side_effect: optional(boolean())],
    results: [results: ^tensors],
    interfaces: [inlining: true],
    format: "symbol($call_target_name) `(` $inputs `)` #{@typed}"

  for {directive, arity} <- [
        float_format: 2,
        ranges: 3,
        pairs: 1,
        dot_dimensions: 1,
        conv_dimensions: 1,
        layouts: 3
      ] do
    defdelegate unquote(:"parse_#{directive}")(text), to: Syntax

    defdelegate unquote(:"print_#{directive}")(
                  unquote_splicing(Macro.generate_arguments(arity, nil))
                ),
                to: Syntax
  end
end
