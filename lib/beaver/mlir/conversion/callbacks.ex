defmodule Beaver.MLIR.Conversion.Callbacks do
  @moduledoc false
  # Calls a conversion's callbacks, and turns what they return into what the driver reads.

  alias Beaver.MLIR.{Type, Value}
  alias Zirium.Runtime.{Bridge, Trace}

  @type kind ::
          :legality
          | :conversion
          | :one_to_n
          | :value
          | :source
          | :target
          | :one_to_n_target
          | :pattern

  @typedoc "`owner` is the process that registered it, if its death should matter."
  @type t :: %{kind: kind(), fun: function(), timeout: timeout() | nil, owner: pid() | nil}

  @arities [
    legality: 1,
    conversion: 1,
    one_to_n: 1,
    value: 1,
    source: 4,
    target: 5,
    one_to_n_target: 5,
    pattern: 3
  ]

  @outcomes [
    legality: ":legal, :illegal, :no_opinion or a boolean",
    conversion: "a type or :declined",
    one_to_n: "a list of types or :declined",
    value: "a type, a list of types or :declined",
    source: "a value, nil or :declined",
    target: "a value, nil or :declined",
    one_to_n_target: "a list of values or :declined",
    pattern: ":ok, :no_match or a boolean"
  ]

  @spec new(kind(), term(), non_neg_integer() | nil, pid() | nil) :: t()
  def new(kind, fun, timeout \\ nil, owner \\ nil) do
    arity = Keyword.fetch!(@arities, kind)

    if not is_function(fun, arity) do
      raise ArgumentError,
            "#{label(kind)} must be a function of arity #{arity}, got: #{inspect(fun)}"
    end

    %{kind: kind, fun: fun, timeout: timeout, owner: owner}
  end

  @spec call(t(), term()) :: term()
  def call(%{kind: kind, fun: fun, owner: owner}, arguments) do
    if owner == nil or owner == self() or Process.alive?(owner) do
      outcome(kind, Trace.apply(fun, spread(kind, arguments)), arguments)
    else
      Bridge.failed({:error, :noproc}, "the process that registered the callback is not alive")
    end
  end

  defp spread(:pattern, {op, operands, rewriter}), do: [op, operands, rewriter]
  defp spread(:source, {base, [type], inputs, at, _}), do: [base, type, inputs, at]

  defp spread(:target, {base, [type], inputs, at, original}),
    do: [base, type, inputs, at, original]

  defp spread(:one_to_n_target, arguments), do: Tuple.to_list(arguments)
  defp spread(_kind, argument), do: [argument]

  defp outcome(:pattern, done, _) when done in [:ok, true], do: true
  defp outcome(:pattern, {:ok, _}, _), do: true
  defp outcome(:pattern, declined, _) when declined in [:no_match, false], do: false

  defp outcome(_kind, {:error, reason} = error, _) when is_exception(reason),
    do: Bridge.failed(error, Exception.message(reason))

  defp outcome(_kind, {:error, _} = error, _), do: Bridge.failed(error, inspect(error))
  defp outcome(:legality, legal, _) when legal in [:legal, true], do: true
  defp outcome(:legality, illegal, _) when illegal in [:illegal, false], do: false
  defp outcome(:legality, :no_opinion, _), do: nil
  defp outcome(kind, other, _) when kind in [:legality, :pattern], do: refuse(kind, other)
  defp outcome(_kind, :declined, _), do: nil
  defp outcome(kind, {:ok, inner}, arguments), do: outcome(kind, inner, arguments)

  defp outcome(kind, types, original) when kind in [:one_to_n, :value] and is_list(types),
    do: Enum.map(types, &type!(kind, &1, original))

  defp outcome(kind, type, original) when kind in [:conversion, :value],
    do: [type!(kind, type, original)]

  defp outcome(kind, nil, _) when kind in [:source, :target, :one_to_n_target], do: nil
  defp outcome(kind, %Value{} = value, _) when kind in [:source, :target], do: [value]
  defp outcome(:one_to_n_target, %Beaver.Walker{} = values, _), do: Enum.to_list(values)

  defp outcome(:one_to_n_target, values, _) when is_list(values) do
    if Enum.all?(values, &is_struct(&1, Value)),
      do: values,
      else: refuse(:one_to_n_target, values)
  end

  defp outcome(kind, other, _), do: refuse(kind, other)

  defp type!(_kind, %Type{} = type, _original), do: type

  defp type!(_kind, deferred, original)
       when is_function(deferred, 1) or elem(deferred, 0) == :parametric do
    Beaver.Deferred.create(deferred, Beaver.MLIR.context(original))
  end

  defp type!(kind, other, _original), do: refuse(kind, other)

  @spec refuse(kind(), term()) :: no_return()
  defp refuse(kind, returned) do
    raise ArgumentError,
          "#{label(kind)} must return #{@outcomes[kind]}, or {:error, reason}; " <>
            "got: #{inspect(returned)}"
  end

  defp label(:legality), do: "a legality callback"
  defp label(:conversion), do: "a type conversion"
  defp label(:one_to_n), do: "a 1:N type conversion"
  defp label(:value), do: "a value conversion"
  defp label(:source), do: "a source materialization"
  defp label(:target), do: "a target materialization"
  defp label(:one_to_n_target), do: "a 1:N target materialization"
  defp label(:pattern), do: "a conversion pattern"
end
