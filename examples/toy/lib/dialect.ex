defmodule Toy.Dialect do
  @moduledoc "Tensors of `f64`, structs of them, and functions that are generic over both."

  use Beaver.Slang, name: "toy"

  alias Toy.{Rules, Simplify}

  @doc "The type of a value whose shape is not inferred yet."
  deftype open()

  @doc "A struct, with the name and the type of each field."
  deftype struct(name = string(), fields = list_of(string()), types = list_of(any()))

  defconstraint tensor, do: all_of([base("!builtin.tensor"), shaped_of(Type.f64())])
  defconstraint value, do: any_of([^tensor, base(struct()), base(open())])

  @doc "A literal."
  defop constant(),
    attributes: [value: typed(type = ^tensor)],
    results: [result: type],
    traits: [:constant_like, :pure],
    format: "$value attr-dict"

  for {name, doc} <- [
        add: "The sum of each pair of elements. A scalar pairs with every element.",
        sub: "The difference of each pair of elements.",
        mul: "The product of each pair of elements.",
        matmul: "The product of two matrices."
      ] do
    @doc doc
    defop unquote(name)(left = ^value, right = ^value),
      results: [result: ^value],
      traits: [:pure],
      verify: &Rules.verify/1,
      format: "$left `,` $right attr-dict `:` type($left) `,` type($right) `->` type($result)"
  end

  @doc "The tensor with its axes in reverse order."
  defop transpose(input = ^value),
    results: [result: ^value],
    traits: [:pure],
    verify: &Rules.verify/1,
    fold: &Simplify.fold_transpose/2,
    canonicalize: [pdl: Simplify.double_transpose()],
    format: "$input attr-dict `:` type($input) `->` type($result)"

  @doc "The same elements, in row-major order, in another shape."
  defop reshape(input = ^value),
    attributes: [shape: list_of(integer())],
    results: [result: ^value],
    traits: [:pure],
    verify: &Rules.verify/1,
    fold: &Simplify.fold_reshape/2,
    canonicalize: [pdl: Simplify.double_reshape()],
    format: "$input `as` $shape attr-dict `:` type($input) `->` type($result)"

  @doc "A struct of these values."
  defop pack(values = variadic(^value, mixed: true)),
    attributes: [name: string(), fields: list_of(string())],
    results: [result: ^value],
    traits: [:pure],
    verify: &Rules.verify/1,
    format: "$name $fields `(` $values `)` attr-dict `:` functional-type($values, $result)"

  @doc "One field of a struct."
  defop field(input = ^value),
    attributes: [name: string()],
    results: [result: ^value],
    traits: [:pure],
    verify: &Rules.verify/1,
    canonicalize: Simplify.field_of_pack(),
    format: "$name `of` $input attr-dict `:` type($input) `->` type($result)"

  @doc "The same value, as it enters or leaves a generic function. The inliner makes these too."
  defop cast(input = ^value),
    results: [result: ^value],
    traits: [:pure],
    interfaces: [cast: [compatible: :any, for_calls: true]],
    fold: &Simplify.fold_cast/2,
    format: "$input attr-dict `:` type($input) `->` type($result)"

  @doc "A function. It is generic while its signature has open types."
  defop func(),
    attributes: [function_type: base("!builtin.function")],
    regions: [body: {:sized, 1}],
    traits: [:symbol, :isolated_from_above],
    interfaces: [function: [type: :function_type]],
    format:
      "visibility $sym_name function-signature($function_type, $body) attr-dict-with-keyword $body"

  @doc "A call. Functions have no effects, and inference refuses recursion."
  defop call(arguments = variadic(^value, mixed: true)),
    attributes: [callee: base("#builtin.symbol_ref")],
    results: [result: ^value],
    traits: [:pure],
    interfaces: [call: [callee: :callee]],
    format: "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $result)"

  @doc "Ends a function with its result."
  defop return(value = ^value),
    traits: [:return_like, :pure, has_parent: :func],
    format: "$value attr-dict `:` type($value)"
end
