defmodule Beaver.MLIR.ODS.Attributes do
  @moduledoc false
  # Matches the attributes that a builder is given with those that the op declares.

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.ODS.{PlainValue, Upstream}
  alias Zirium.Runtime.Native

  @sizes ~w(operandSegmentSizes operand_segment_sizes resultSegmentSizes result_segment_sizes)

  @doc "Whether the name may be a declared one in snake case."
  @spec snake_case?(atom() | String.t()) :: boolean()
  # The commonest name is spared the conversion.
  def snake_case?(:value), do: false
  def snake_case?(name) when is_atom(name), do: snake_case?(Atom.to_string(name))
  def snake_case?(<<?_, _::binary>>), do: true
  def snake_case?(<<_, rest::binary>>), do: snake_case?(rest)
  def snake_case?(_end), do: false

  @doc "Gives each its declared name and makes bare values attributes. Leaves out those that are off."
  @spec resolve(String.t(), [{term(), term()}], MLIR.Context.t()) :: [{term(), term()}]
  def resolve(op, given, ctx) do
    if Enum.any?(given, fn {name, value} -> PlainValue.bare?(value) or snake_case?(name) end) do
      declared = declared(op, ctx)
      Enum.flat_map(given, &attribute(op, &1, declared))
    else
      given
    end
  end

  @doc "Tells named operands from attributes, which an empty list could both be."
  @spec split_empty(String.t(), list(), MLIR.Context.t()) :: {attributes :: list(), list()}
  def split_empty(op, operands, ctx),
    do: Enum.split_with(operands, &(match?({_, []}, &1) and find(declared(op, ctx), elem(&1, 0))))

  defp declared(op, ctx) do
    case Native.declared_attributes(ctx, op) || Upstream.get(op) do
      %{attributes: records} -> for it <- records, do: {it.name, it.kind}
      own -> for {name, kind} <- own || [], do: {name, native(kind)}
    end
  end

  defp native({:array, kind}), do: {:array, native(kind)}
  defp native({:enum, dialect, name, cases}), do: {:enum, {:attribute, dialect, name, nil}, cases}
  defp native(kind), do: kind

  defp find(declared, given) do
    name = Options.name!(given)

    List.keyfind(declared, name, 0) || (name in @sizes && {name, {:dense_array, "i32"}}) ||
      Enum.find(declared, &(Macro.underscore(elem(&1, 0)) == name))
  end

  defp attribute(op, {given, value}, declared) do
    case {find(declared, given), value} do
      {{_name, _kind}, nil} ->
        []

      {{_name, :unit}, false} ->
        []

      {{name, kind}, _value} ->
        [{name, if(text?(value, kind), do: value, else: convert(op, name, value, kind))}]

      {nil, _value} ->
        if PlainValue.bare?(value) and not is_binary(value), do: undeclared!(op, given, declared)
        [{given, value}]
    end
  end

  # A string is MLIR's text unless the attribute is itself a string, a symbol or a case.
  defp text?(value, _kind) when not is_binary(value), do: false
  defp text?(value, :string), do: value =~ ~r/\A\s*"/
  defp text?(value, :symbol), do: value =~ ~r/\A\s*@/
  defp text?(value, kind) when elem(kind, 0) == :enum, do: not (value =~ ~r/\A[a-z_]\w*\z/i)
  defp text?(_value, _kind), do: true

  defp convert(op, name, value, kind) do
    PlainValue.convert!(value, kind)
  rescue
    error in ArgumentError ->
      message = "invalid argument for an op: #{name} of #{op}: #{error.message}"
      reraise ArgumentError, [message: message], __STACKTRACE__
  end

  @spec undeclared!(String.t(), term(), list()) :: no_return()
  defp undeclared!(op, name, declared) do
    names = if declared == [], do: "none", else: Enum.map_join(declared, ", ", &elem(&1, 0))

    raise ArgumentError,
          "invalid argument for an op: #{op} does not declare #{name}, so that takes an " <>
            "attribute or values; its attributes are: #{names}"
  end
end
