defmodule Toy.Simplify do
  @moduledoc "The folders and patterns that `Toy.Dialect` gives to MLIR's canonicalizer."

  use Beaver.Pattern
  use Beaver.Pattern.Native

  alias Beaver.MLIR.{Attribute, Operation, PatternRewriter, Type, Value}
  alias Toy.Dialect

  @doc "`x''` is `x`."
  defpat double_transpose() do
    t = type()
    x = value(t)
    once = Dialect.transpose(x) >>> type()
    {twice, _} = Dialect.transpose(once) >>> {:op, t}

    rewrite twice do
      replace(twice, with: x)
    end
  end

  @doc "Of two reshapes, only the second matters."
  defpat double_reshape() do
    {x, shape, t} = {value(), attribute(), type()}
    first = Dialect.reshape(x) >>> type()
    {second, _} = Dialect.reshape(first, shape: shape) >>> {:op, t}

    rewrite second do
      replace(second, with: Dialect.reshape(x, shape: shape) >>> t)
    end
  end

  @doc "A field of a struct that was just made is the value that went into it."
  defrewrite field_of_pack(op, rewriter, _state),
    root: Dialect.field(),
    operands: [input],
    results: [result] do
    with {:ok, pack} <- Value.owner(input),
         true <- Operation.name(pack) == Dialect.pack(),
         fields = Enum.zip(Dialect.pack_fields(pack), Dialect.pack_values(pack)),
         {_name, value} <- List.keyfind(fields, Dialect.field_name(op), 0),
         true <- Value.type(value) == Value.type(result) do
      PatternRewriter.replace_op(rewriter, op, value)
    else
      _other -> :no_match
    end
  end

  @doc "Inference gives a cast the type of its input."
  @spec fold_cast(Operation.t(), [Attribute.t() | nil]) :: Value.t() | :no_match
  def fold_cast(op, _constants) do
    input = Dialect.cast_input(op)
    if Value.type(input) == Value.type(Dialect.cast_result(op)), do: input, else: :no_match
  end

  @doc "A scalar or a vector is its own transpose."
  @spec fold_transpose(Operation.t(), [Attribute.t() | nil]) :: Value.t() | :no_match
  def fold_transpose(op, _constants) do
    input = Dialect.transpose_input(op)
    type = Value.type(Dialect.transpose_result(op))
    if Type.shaped?(type) and Type.rank(type) < 2, do: input, else: :no_match
  end

  @doc "A reshape to the same shape does nothing, and that of a literal is another literal."
  @spec fold_reshape(Operation.t(), [Attribute.t() | nil]) ::
          Value.t() | Attribute.t() | :no_match
  def fold_reshape(op, [constant]) do
    input = Dialect.reshape_input(op)
    type = Value.type(Dialect.reshape_result(op))

    cond do
      not Type.shaped?(type) -> :no_match
      Value.type(input) == type -> input
      constant -> Attribute.dense_elements(List.flatten([Attribute.value(constant)]), type)
      true -> :no_match
    end
  end
end
