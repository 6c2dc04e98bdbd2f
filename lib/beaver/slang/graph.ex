defmodule Beaver.Slang.Graph do
  @moduledoc false
  # A definition's constraints, numbered as IRDL lists them: each refers only to earlier ones, and
  # all the uses of a variable share one number.

  alias Beaver.Slang.{Constraint, Definition, Element, Notation}

  defstruct constraints: [],
            parameters: [],
            operands: [],
            results: [],
            attributes: [],
            regions: [],
            variables: %{},
            known: %{},
            size: 0

  @type id :: non_neg_integer()
  @type count :: :single | :optional | :variadic | :mixed
  @type slot :: {String.t(), id(), count()}

  @type attribute :: {String.t(), id(), optional? :: boolean(), default :: id() | nil}

  @typedoc "A kind, what it names or holds, and its parts."
  @type constraint :: {atom(), term(), [id()]}

  @type t :: %__MODULE__{
          constraints: [constraint()],
          parameters: [attribute()],
          operands: [slot()],
          results: [slot()],
          attributes: [attribute()],
          regions: [{String.t(), [slot()] | nil, pos_integer() | nil, variadic? :: boolean()}],
          variables: %{id() => atom()},
          known: %{term() => id()},
          size: non_neg_integer()
        }

  @counts [:single, :optional, :variadic, :mixed]

  @spec new(Definition.t()) :: t()
  def new(definition) do
    Definition.blame(definition, fn ->
      graph =
        for {part, add} <- [
              parameters: &parameter/2,
              operands: &slot/2,
              results: &slot/2,
              attributes: &attribute/2,
              regions: &region/2
            ],
            reduce: %__MODULE__{} do
          graph ->
            {entries, graph} = definition |> Map.fetch!(part) |> Enum.map_reduce(graph, add)
            Map.replace!(graph, part, entries)
        end

      %{graph | constraints: Enum.reverse(graph.constraints)}
    end)
  end

  @doc "The Slang modules whose types and attributes the constraints mention."
  @spec modules(t()) :: [module()]
  def modules(graph) do
    for {kind, {_, _, _, module}, _} when kind in [:base, :parametric] <- graph.constraints,
        do: module
  end

  # An absent parameter is `unit`, since a type has a fixed number of them.
  defp parameter({name, {:optional, constraint}}, graph) do
    either = Constraint.any_of([Beaver.MLIR.Attribute.unit(), constraint])
    attribute({name, {:optional, either}}, graph)
  end

  defp parameter(parameter, graph), do: attribute(parameter, graph)

  defp slot({name, {:default, _, _}}, _graph),
    do:
      raise(
        ArgumentError,
        "#{name} is not an attribute or a parameter, so it cannot have a default"
      )

  defp slot({name, constraint}, graph) do
    {id, graph} = add(constraint, graph)
    {{name, id, count(constraint)}, graph}
  end

  defp count({count, _constraint}) when count in @counts, do: count
  defp count(_constraint), do: :single

  defp attribute({name, {:default, constraint, value}}, graph) do
    {id, graph} = add(constraint, graph)
    {default, graph} = add(Notation.convert(value, constraint), graph)
    {{name, id, true, default}, graph}
  end

  defp attribute({name, constraint}, graph) do
    case slot({name, constraint}, graph) do
      {{_, id, count}, graph} when count in [:single, :optional] ->
        {{name, id, count == :optional, nil}, graph}

      _ ->
        raise ArgumentError, "#{name} cannot be variadic; use array_of for a list"
    end
  end

  defp region({_name, nil, _size, _variadic?} = region, graph), do: {region, graph}

  defp region({name, arguments, size, variadic?}, graph) do
    {slots, graph} = Enum.map_reduce(arguments, graph, &slot({name, &1}, &2))
    {{name, slots, size, variadic?}, graph}
  end

  # Inside another constraint, a counted variable stands for one of its entries.
  defp add({count, constraint}, graph) when count in @counts, do: add(constraint, graph)
  defp add({:default, constraint, _value}, graph), do: add(constraint, graph)

  defp add({:parametric, definition, parameters, options}, graph),
    do:
      node(
        graph,
        options[:binding],
        :parametric,
        definition,
        Notation.parameters(definition, parameters)
      )

  defp add(%Constraint{kind: kind, argument: argument, binding: binding}, graph) do
    case kind do
      :is -> exact(argument, graph)
      _ when kind in [:any, :base, :base_name] -> node(graph, binding, kind, argument, [])
      _ when kind in [:any_of, :all_of, :tensor_of] -> node(graph, binding, kind, nil, argument)
      _ -> node(graph, binding, kind, nil, [argument])
    end
  end

  defp add(value, graph), do: exact(value, graph)

  defp exact(value, graph) do
    if not Element.parameter?(value) do
      raise ArgumentError, "expected a constraint, a type or an attribute, got: #{inspect(value)}"
    end

    node(graph, {nil, {:is, value}}, :is, value, [])
  end

  defp node(%{known: known} = graph, {_name, key}, _, _, _) when is_map_key(known, key),
    do: {known[key], graph}

  defp node(graph, binding, kind, argument, parts) do
    {parts, graph} = Enum.map_reduce(parts, graph, &add/2)
    id = graph.size
    graph = %{graph | constraints: [{kind, argument, parts} | graph.constraints], size: id + 1}
    {id, remember(graph, binding, id)}
  end

  defp remember(graph, nil, _id), do: graph
  defp remember(graph, {nil, key}, id), do: put_in(graph.known[key], id)

  defp remember(graph, {name, key}, id),
    do: remember(put_in(graph.variables[id], name), {nil, key}, id)
end
