defmodule Modular do
  @moduledoc "Arithmetic on integers modulo a constant."

  use Beaver.Slang, name: "mod"

  alias Beaver.MLIR

  @binary "$lhs `,` $rhs attr-dict `:` type($lhs)"

  @doc "An integer below `modulus`, which is at most 2^32 so that a product fits in 64 bits."
  deftype int(modulus = base("#builtin.integer")), verify: &check_modulus/1

  @doc "The remainder of `value`."
  defop constant(),
    attributes: [value: base("#builtin.integer")],
    results: [residue: base(int())],
    traits: [:pure],
    format: "`(` $value `)` attr-dict `:` type($residue)"

  @doc "The remainder of an unsigned integer."
  defop wrap(value = Type.i64()),
    results: [residue: base(int())],
    traits: [:pure],
    format: "$value attr-dict `:` type($residue)"

  @doc "The residue as an ordinary integer."
  defop unwrap(residue = base(int())),
    results: [value: Type.i64()],
    traits: [:pure],
    format: "$residue attr-dict `:` type($residue)"

  @doc "The sum of two residues."
  defop add(lhs = base(int()), rhs = lhs),
    results: [sum: lhs],
    traits: [:pure, :commutative],
    format: @binary

  @doc "The difference of two residues."
  defop sub(lhs = base(int()), rhs = lhs),
    results: [difference: lhs],
    traits: [:pure],
    format: @binary

  @doc "The product of two residues."
  defop mul(lhs = base(int()), rhs = lhs),
    results: [product: lhs],
    traits: [:pure, :commutative],
    format: @binary

  @doc "The modulus of a `!mod.int` type."
  @spec modulus(MLIR.Type.t()) :: integer()
  def modulus(type), do: MLIR.Attribute.value(int_modulus(type))

  defp check_modulus(type) do
    if modulus(type) in 2..0x1_0000_0000,
      do: :ok,
      else: {:error, "needs a modulus from 2 to 2^32"}
  end
end
