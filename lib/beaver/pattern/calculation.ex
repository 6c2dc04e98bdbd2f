defmodule Beaver.Pattern.Calculation do
  @moduledoc false
  # Splits an expression of a `defpat` into what native code works out, and what Elixir must.

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, Type, Value}
  alias Beaver.MLIR.Rewrite.PDL
  alias Beaver.Pattern.Expression

  @typedoc "A leaf is a variable of the pattern or a constant."
  @type tree ::
          {:leaf, Value.t() | Attribute.t()} | {:call, index(), [Value.t()]} | {atom(), [tree()]}
  @typep index :: non_neg_integer()

  @logic [:not, :and, :or]

  @doc "The `expression` attribute, and the leaves that it refers to by position."
  @spec encode(Expression.t(), :truth | :value, MLIR.Context.t()) ::
          {Attribute.t(), [Value.t() | Attribute.t()]}
  def encode(expression, use, ctx), do: expression |> tree(use, ctx) |> attribute([], ctx)

  defp tree(expression, use, ctx) do
    cond do
      native?(expression, ctx) ->
        native(expression, ctx)

      expression.operator in @logic and use == :truth ->
        {expression.operator, Enum.map(expression.parts, &tree(&1, :truth, ctx))}

      matched(expression.variables) == [] ->
        {:leaf, constant!(expression, use, ctx)}

      true ->
        call(expression, use, ctx)
    end
  end

  defp native?(expression, ctx) do
    cond do
      matched(expression.variables) == [] -> number_or_entity?(evaluate(expression, ctx))
      expression.operator -> Enum.all?(expression.parts, &native?(&1, ctx))
      true -> expression.variable? and match?([%Value{}], expression.variables)
    end
  end

  defp native(expression, ctx) do
    cond do
      matched(expression.variables) == [] -> {:leaf, constant!(expression, :value, ctx)}
      expression.operator -> {expression.operator, Enum.map(expression.parts, &native(&1, ctx))}
      true -> {:leaf, hd(expression.variables)}
    end
  end

  defp number_or_entity?(term) do
    is_number(term) or is_boolean(term) or is_binary(term) or is_struct(term, Type) or
      is_struct(term, Attribute)
  end

  defp evaluate(expression, ctx),
    do: Deferred.create(expression.code.(ctx, expression.variables), ctx)

  defp constant!(expression, use, ctx) do
    case answer(evaluate(expression, ctx), use, ctx) do
      nil -> raise ArgumentError, "`#{expression.text}` is nil"
      truth when is_boolean(truth) -> Attribute.bool(truth, ctx: ctx)
      attribute -> attribute
    end
  end

  defp call(%{code: code, variables: variables}, use, ctx) do
    # The pattern's own IR has gone by the time of the call.
    template = blank(variables)

    function = fn found ->
      {variables, []} = fill(template, found)
      answer(Deferred.create(code.(ctx, variables), ctx), use, ctx)
    end

    {:call, PDL.keep_function(function), matched(variables)}
  end

  defp matched(%Value{} = variable), do: [variable]
  defp matched([head | tail]), do: matched(head) ++ matched(tail)
  defp matched(_other), do: []

  defp blank(%Value{}), do: __MODULE__
  defp blank([head | tail]), do: [blank(head) | blank(tail)]
  defp blank(other), do: other

  defp fill(__MODULE__, [next | found]), do: {next, found}

  defp fill([head | tail], found) do
    {head, found} = fill(head, found)
    {tail, found} = fill(tail, found)
    {[head | tail], found}
  end

  defp fill(other, found), do: {other, found}

  defp answer(result, :truth, ctx), do: Expression.plain(result, ctx) not in [nil, false]
  defp answer(result, :value, _ctx) when is_nil(result) or is_boolean(result), do: result
  defp answer(result, :value, ctx), do: to_attribute(result, ctx)

  defp to_attribute(%Attribute{} = attribute, _ctx), do: attribute
  defp to_attribute(%Type{} = type, _ctx), do: Attribute.type(type)
  defp to_attribute(text, ctx) when is_binary(text), do: Attribute.string(text, ctx: ctx)
  defp to_attribute(real, ctx) when is_float(real), do: Attribute.float(Type.f64(ctx: ctx), real)

  defp to_attribute(whole, ctx) when is_integer(whole) do
    width = max(64, length(Integer.digits(abs(whole), 2)) + 1)
    Attribute.integer(Type.i(width, ctx: ctx), whole)
  end

  defp to_attribute(other, _ctx) do
    raise ArgumentError,
          "a pattern computes a number, a boolean, a string, a type, an attribute or nil, " <>
            "got: #{inspect(other)}"
  end

  defp attribute({:leaf, leaf}, leaves, ctx),
    do: {Attribute.index(length(leaves), ctx: ctx), leaves ++ [leaf]}

  defp attribute({:call, function, variables}, leaves, ctx) do
    {positions, leaves} = Enum.map_reduce(variables, leaves, &attribute({:leaf, &1}, &2, ctx))
    {node(:call, [Attribute.index(function) | positions], ctx), leaves}
  end

  defp attribute({operator, parts}, leaves, ctx) do
    {parts, leaves} = Enum.map_reduce(parts, leaves, &attribute(&1, &2, ctx))
    {node(operator, parts, ctx), leaves}
  end

  defp node(name, parts, ctx), do: Attribute.array([Attribute.string(name) | parts], ctx: ctx)
end
