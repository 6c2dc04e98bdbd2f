defmodule Beaver.Slang.Notation do
  @moduledoc false
  # Turns the bare values in a declaration or an element into attributes, before any context has
  # the dialect.

  alias Beaver.MLIR.Attribute
  alias Beaver.MLIR.ODS.PlainValue
  alias Beaver.Slang.{Constraint, Definition}

  @doc "One value for each of an element's parameters, where `nil` is its default or its absence."
  @spec parameters(Definition.identity(), list()) :: list()
  def parameters(identity, values) do
    with true <- Enum.any?(values, &PlainValue.bare?/1),
         %Definition{cases: nil} = definition <- Definition.fetch!(identity) do
      Enum.zip_with(definition.parameters, values, &parameter(&1, &2, identity))
    else
      false -> values
      %Definition{cases: cases} -> [PlainValue.case_number!(hd(values), cases)]
    end
  end

  @doc "Leaves the value as it is unless the constraint is plain or an enum."
  @spec convert(term(), term()) :: term()
  def convert(value, constraint) do
    if kind = kind(constraint), do: PlainValue.convert!(value, kind), else: value
  end

  @spec kind(term()) :: PlainValue.kind() | nil
  def kind({count, constraint}) when is_atom(count), do: kind(constraint)
  def kind({:default, constraint, _value}), do: kind(constraint)
  def kind({:parametric, identity, _parameters, _options}), do: enum(identity)
  def kind(%Constraint{kind: :base, argument: identity}), do: enum(identity)
  def kind(%Constraint{kind: :all_of, argument: parts}), do: Enum.find_value(parts, &kind/1)

  def kind(%Constraint{kind: :plain, argument: %Constraint{kind: kind, argument: argument}}) do
    case {kind, argument} do
      {:array_of, item} -> {:array, kind(item) || :literal}
      {:all_of, [%{argument: "#builtin.float"}, typed]} -> {:float, typed.argument}
      {:all_of, [%{argument: "#builtin.integer"}, typed]} -> {:integer, typed.argument}
      {:all_of, [_i1, _integer]} -> :boolean
      {:dense_array, type} -> {:dense_array, type}
      {:base_name, _string} -> :string
    end
  end

  def kind(_other), do: nil

  defp enum({:attribute, _, _, _} = identity) do
    if cases = Definition.fetch!(identity).cases, do: {:enum, identity, cases}
  end

  defp enum(_type), do: nil

  @doc "The value of one parameter."
  @spec parameter(Definition.slot(), term(), Definition.identity()) :: term()
  def parameter({_name, {:optional, _}}, nil, _identity), do: Attribute.unit()
  def parameter({_name, {:default, constraint, value}}, nil, _), do: convert(value, constraint)

  def parameter({name, constraint}, value, identity) do
    if value == nil, do: raise(ArgumentError, "it is required")
    convert(value, constraint)
  rescue
    error in ArgumentError ->
      message = "invalid #{name} of #{Definition.spelling(identity)}: #{error.message}"
      reraise ArgumentError, [message: message], __STACKTRACE__
  end
end
