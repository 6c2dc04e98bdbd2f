defmodule Beaver.Slang.Fields do
  @moduledoc false
  # The parts of declared ops, types and attributes, by name.

  alias Beaver.MLIR.Attribute
  alias Beaver.Options
  alias Beaver.Slang.{Definition, Graph, Notation}
  alias Zirium.Runtime.Native

  @spec fetch!(Beaver.Slang.subject(), String.t(), String.t() | nil) :: Beaver.Slang.field()
  def fetch!(subject, name, owner), do: read(Native.declared_field(subject, name, owner))

  @spec all(Beaver.Slang.subject(), list() | nil) :: map()
  def all(subject, operands) do
    if operands && length(operands) != Native.op_count(subject, :operands) do
      raise ArgumentError,
            "expected one item for each of the op's #{Native.op_count(subject, :operands)} " <>
              "operand(s), got #{length(operands)}"
    end

    {fields, []} =
      Enum.map_reduce(Native.declared_fields(subject), operands || [], fn {name, part}, rest ->
        {part, rest} = replace(read(part), rest)
        {{Options.existing_atom(name), part}, rest}
      end)

    Map.new(fields)
  end

  # The operands come first.
  defp replace(part, rest) when rest == [] or part == nil, do: {part, rest}
  defp replace(parts, rest) when is_list(parts), do: Enum.split(rest, length(parts))
  defp replace(_part, [first | rest]), do: {first, rest}

  @doc "A part as the native side gives it."
  @spec read(term()) :: Beaver.Slang.field()
  def read({:plain, attribute}), do: Attribute.value(attribute)
  def read(part), do: part

  @doc "Makes a function of an op's named parts into one of its operands' types and its attributes."
  @spec by_name((map() -> result), Definition.t()) :: (list(), map() -> result) when result: var
  def by_name(function, %Definition{} = op) do
    groups = for {name, _id, count} <- Graph.new(op).operands, do: {String.to_atom(name), count}

    declared =
      for {name, constraint} <- op.attributes,
          do: {name, String.to_atom(name), Notation.kind(constraint) != nil}

    fn types, attributes ->
      {operands, []} =
        groups
        |> Enum.zip(sizes(groups, length(types), attributes["operandSegmentSizes"]))
        |> Enum.map_reduce(types, fn {{name, count}, size}, types ->
          {own, rest} = Enum.split(types, size)
          {{name, if(count in [:single, :optional], do: List.first(own), else: own)}, rest}
        end)

      values =
        for {name, key, plain?} <- declared,
            do:
              {key,
               if(plain? && attributes[name],
                 do: Attribute.value(attributes[name]),
                 else: attributes[name]
               )}

      function.(Map.new(operands ++ values))
    end
  end

  defp sizes(groups, total, stored) do
    open = Enum.count(groups, &(elem(&1, 1) != :single))
    each = div(total - length(groups) + open, max(open, 1))

    if stored && open > 1,
      do: Attribute.value(stored),
      else: for({_name, count} <- groups, do: if(count == :single, do: 1, else: each))
  end
end
