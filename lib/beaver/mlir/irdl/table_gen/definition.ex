defmodule Beaver.MLIR.IRDL.TableGen.Definition do
  @moduledoc false
  # An imported op, type or attribute, and the term that the native schema is made from.

  alias Beaver.MLIR.IRDL.Import
  alias Beaver.MLIR.IRDL.TableGen.{Source, Tree}
  alias Beaver.MLIR.{Attribute, Context, Type}
  alias Beaver.MLIR.ODS.TableGen

  @enforce_keys [:kind, :name, :record]
  defstruct @enforce_keys ++
              [
                :format,
                :cases,
                :implicit_terminator,
                :default_dialect,
                operands: [],
                results: [],
                attributes: [],
                regions: [],
                successors: [],
                traits: [],
                parents: [],
                losses: []
              ]

  @typedoc "The `attributes` of a type or an attribute are its parameters."
  @type t :: %__MODULE__{
          kind: :op | :type | :attribute,
          name: String.t(),
          record: TableGen.entry(),
          format: String.t() | nil,
          cases: {[{String.t(), integer()}], bits? :: boolean(), separator :: String.t()} | nil,
          implicit_terminator: String.t() | nil,
          default_dialect: String.t() | nil,
          operands: [slot()],
          results: [slot()],
          attributes: [attribute()],
          regions: [{String.t(), [] | nil, pos_integer() | nil, variadic? :: boolean()}],
          successors: [{String.t(), variadic? :: boolean(), nil}],
          traits: [atom()],
          parents: [String.t()],
          losses: [{Import.kind(), String.t()}]
        }

  @type slot :: {String.t(), Tree.t(), :single | :optional | :mixed}
  @type attribute :: {String.t(), Tree.t(), optional? :: boolean(), default :: Tree.t() | nil}

  @sigils %{type: "!", attribute: "#", op: ""}

  @spec lose(t(), Import.kind(), String.t()) :: t()
  def lose(definition, kind, what),
    do: %{definition | losses: definition.losses ++ [{kind, what}]}

  @spec spelling(t(), String.t()) :: String.t()
  def spelling(definition, dialect),
    do: "#{@sigils[definition.kind]}#{dialect}.#{definition.name}"

  @doc "The native schema, and for each definition the tree of each of its constraints."
  @spec schema([t()], Source.t(), Context.t()) :: {tuple(), [[Tree.t()]]}
  def schema(definitions, source, ctx) do
    uses = Enum.frequencies_by(definitions, & &1.name)
    # IRDL has one namespace, so a type or an attribute has its sigil where it needs it.
    symbol = fn {sigil, name} -> if uses[name] > 1, do: sigil <> name, else: name end

    {terms, trees} =
      Enum.unzip(
        for definition <- definitions do
          {shape, {nodes, _count, _variables}} = shape(definition)
          {nodes, trees} = nodes |> Enum.reverse() |> Enum.unzip()
          constraints = Enum.map(nodes, &constraint(&1, {source.name, symbol}, ctx))
          own = symbol.({@sigils[definition.kind], definition.name})
          {{definition.kind, own, Source.place(definition.record), constraints, shape}, trees}
        end
      )

    {{source.name, Source.place(source.dialect), terms}, trees}
  end

  defp constraint({:type, text, []}, _own, ctx), do: {:is, Type.get(text, ctx: ctx), []}
  defp constraint({:attribute, text, []}, _own, ctx), do: {:is, Attribute.get(text, ctx: ctx), []}

  defp constraint({kind, element, parts}, {dialect, symbol}, _ctx)
       when kind in [:base, :parametric],
       do: {kind, {dialect, symbol.(element)}, parts}

  defp constraint(other, _own, _ctx), do: other

  defp shape(%{kind: :op} = op) do
    {operands, graph} = Enum.map_reduce(op.operands, Tree.new_graph(), &slot/2)
    {results, graph} = Enum.map_reduce(op.results, graph, &slot/2)
    {attributes, graph} = Enum.map_reduce(op.attributes, graph, &attribute/2)

    rest =
      {op.traits, op.parents, [], true, {op.format, op.implicit_terminator, op.default_dialect}}

    {{operands, results, attributes, op.regions, op.successors, rest}, graph}
  end

  defp shape(element) do
    {parameters, graph} = Enum.map_reduce(element.attributes, Tree.new_graph(), &parameter/2)
    [memref?, vector?] = for it <- [:memref_element, :vector_element], do: it in element.traits
    {{parameters, element.format, element.cases, memref?, vector?}, graph}
  end

  defp slot({name, tree, count}, graph) do
    {id, graph} = Tree.add(tree, graph)
    {{name, id, count}, graph}
  end

  # An absent parameter is `unit`.
  defp parameter({name, tree, true, nil}, graph),
    do: attribute({name, Tree.any_of([Tree.attribute("unit"), tree]), true, nil}, graph)

  defp parameter(parameter, graph), do: attribute(parameter, graph)

  defp attribute({name, tree, optional?, default}, graph) do
    {id, graph} = Tree.add(tree, graph)
    {default, graph} = if default, do: Tree.add(default, graph), else: {nil, graph}
    {{name, id, optional?, default}, graph}
  end
end
