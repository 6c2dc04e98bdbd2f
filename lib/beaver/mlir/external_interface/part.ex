defmodule Beaver.MLIR.ExternalInterface.Part do
  @moduledoc false
  # How a declaration or an answer points at a part of an op.

  alias Beaver.MLIR.ExternalInterface.Method

  @type kind :: :operand | :result | :region | :successor | :argument | :attribute
  @type t :: {[kind()], :named | :between | :parent, term()}

  @doc "A part of one of these kinds. A name is checked against `op`, or else where it is used."
  @spec new!(term(), [kind()], String.t() | nil) :: t()
  def new!(:parent, [:region], _op), do: {[:region], :parent, nil}

  def new!(name, kinds, op)
      when (is_binary(name) or is_atom(name)) and name not in [nil, true, false] and
             kinds != [:argument],
      do: {kinds, :named, {op, to_string(name)}}

  def new!(index, kinds, op) when is_integer(index) and kinds != [:attribute],
    do: new!(index..index, kinds, op)

  def new!(%Range{first: first, last: last, step: step}, kinds, _op)
      when abs(step) == 1 and kinds != [:attribute],
      do: {kinds, :between, {first, last}}

  def new!(other, kinds, _op) do
    forms =
      case kinds do
        [:attribute] -> "name"
        [:argument] -> "index or range"
        _ -> "name, index or range"
      end

    raise ArgumentError,
          "expected the #{forms} of the op's #{Enum.join(kinds, " or ")}, got: #{inspect(other)}"
  end

  @doc "One part or a list of them."
  @spec list!(term(), [kind()], String.t() | nil) :: [t()]
  def list!(given, kinds, op), do: for(it <- List.wrap(given), do: new!(it, kinds, op))

  @doc "A method that is declared as one part."
  @spec method(atom(), [kind()], keyword()) :: Method.t()
  def method(name, kinds, fields \\ []),
    do: struct!(%Method{name: name, declare: &new!(&1, kinds, &2.op)}, fields)
end
