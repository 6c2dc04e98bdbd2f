defmodule Beaver.MLIR.AffineMap do
  @moduledoc """
  An affine map apart from its attribute, as Beaver has it. It prints as `(d0)[s0] -> (s0, 3)`.

  `Beaver.MLIR.Attribute.affine_map/4` makes the attribute in one step, from the same expressions.
  """

  alias Beaver.Deferred
  alias Beaver.MLIR.{Attribute, Builtin}

  @enforce_keys [:attribute]
  defstruct @enforce_keys

  @type t :: %__MODULE__{attribute: Attribute.t()}

  @doc "The dimension at `position`."
  @spec dim(non_neg_integer(), Deferred.opts()) :: Deferred.t(Attribute.affine_expr())
  def dim(position, opts \\ []), do: variable(:dim, position, opts)

  @doc "The symbol at `position`."
  @spec symbol(non_neg_integer(), Deferred.opts()) :: Deferred.t(Attribute.affine_expr())
  def symbol(position, opts \\ []), do: variable(:symbol, position, opts)

  @doc "A map of so many dimensions and symbols."
  @spec create(
          non_neg_integer(),
          non_neg_integer(),
          [Deferred.t(Attribute.affine_expr())],
          Deferred.opts()
        ) ::
          Deferred.t(t())
  def create(dims, symbols, results, opts \\ []) do
    Builtin.deferrable(opts, fn ctx ->
      results = Builtin.map!(results, &Deferred.create(&1, ctx))
      %__MODULE__{attribute: Attribute.affine_map(dims, symbols, results, ctx: ctx)}
    end)
  end

  defp variable(kind, position, opts) when is_integer(position) and position >= 0,
    do: Builtin.deferrable(opts, fn _ctx -> {kind, position} end)

  defp variable(kind, other, _opts),
    do: raise(ArgumentError, "expected the position of a #{kind}, got: #{inspect(other)}")

  defimpl String.Chars do
    def to_string(%{attribute: attribute}) do
      "affine_map<" <> rest = Beaver.MLIR.to_string(attribute)
      String.replace_suffix(rest, ">", "")
    end
  end
end
