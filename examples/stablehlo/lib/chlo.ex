defmodule CHLO do
  @moduledoc "The ops that JAX exports besides StableHLO's own: special functions, and `top_k`."

  use Beaver.Slang, name: "chlo"

  alias StableHLO.{Rule, Shapes}

  for {element, names} <- [
        {quote(do: ^StableHLO.inexact()),
         ~w(acos acosh asin asinh atan atanh conj cosh sinh square tan)a},
        {quote(do: ^StableHLO.real()), ~w(bessel_i1e digamma erf erf_inv erfc lgamma)a}
      ],
      name <- names do
    defop unquote(name)(operand = tensor_of(unquote(element))),
      results: [result: operand],
      traits: [:pure, :elementwise],
      format: "$operand attr-dict `:` type($operand) `->` type($result)"
  end

  defop next_after(x = tensor_of(^StableHLO.real()), y = x),
    results: [result: x],
    traits: [:pure, :elementwise],
    format: "$x `,` $y attr-dict `:` type($x) `,` type($y) `->` type($result)"

  defop top_k(operand = tensor_of(any_of([^StableHLO.whole(), ^StableHLO.real()]))),
    attributes: [k: integer()],
    results: [values: ^StableHLO.tensor(), indices: tensor_of(Type.i32())],
    traits: [:pure],
    interfaces: [result_types: Rule.infer(&Shapes.top_k/1)],
    format: """
    `(` $operand `,` `k` `=` $k `)` attr-dict `:` type($operand)
    `->` `(` type($values) `,` type($indices) `)`
    """
end
