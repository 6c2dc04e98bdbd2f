defmodule Bench.Tally do
  @moduledoc "The flat workload: chains of one small op."

  use Beaver.Slang, name: "tally"

  defop next(count = Type.i32()), results: [successor: Type.i32()]
  defop sum(lhs = Type.i32(), rhs = Type.i32()), results: [sum: Type.i32()]
end

defmodule Bench.Mix do
  @moduledoc "The mixed workload: a parametric type, an attribute, and a loop with a region."

  use Beaver.Slang, name: "mix"

  deftype num(bits = base("#builtin.integer"))

  defop const(), attributes: [value: base("#builtin.integer")], results: [number: num(any())]
  defop add(lhs = num(any()), rhs = lhs), results: [sum: lhs]
  defop mul(lhs = num(any()), rhs = lhs), results: [product: lhs]

  defop repeat(times = Type.index(), start = num(any())),
    results: [last: start],
    regions: [body: :any]

  defop yield(next = num(any())), traits: [:terminator]
end

defmodule Bench.Neat do
  @moduledoc "`Bench.Tally`'s sum, with syntax of its own."

  use Beaver.Slang, name: "neat"

  defop sum(lhs = any(), rhs = lhs),
    results: [sum: lhs],
    format: "$lhs `,` $rhs attr-dict `:` type($lhs)"
end
