defmodule Beaver.Slang.Loader do
  @moduledoc false
  # Takes a dialect's schema into a context: first as IRDL, then registered, then with callbacks.

  alias Beaver.{MLIR, Options}
  alias Beaver.Slang.{Behaviour, Definition, Element, Graph, Schema, Syntax}
  alias Zirium.Runtime.Native

  @spec irdl(MLIR.Context.t(), module()) :: MLIR.Module.t()
  def irdl(ctx, module), do: write(ctx, Schema.with_dependencies(module))

  @spec load(MLIR.Context.t(), module(), keyword()) :: MLIR.LogicalResult.t()
  def load(ctx, module, options \\ []) do
    options = Options.validate!(options, [timeout: nil], "Slang.load")
    timeout = Options.timeout!(options[:timeout]) || Options.default_timeout()
    schemas = Schema.with_dependencies(module)
    # Callbacks are checked first, so that a bad one leaves nothing registered.
    behaviour = Enum.map(schemas, &{&1.name, Behaviour.implementations(&1)})

    irdl = write(ctx, schemas)
    loaded = MLIR.IRDL.load(ctx, irdl)
    MLIR.Module.destroy(irdl)

    with {:error, diagnostics} <- loaded do
      raise ArgumentError, MLIR.Diagnostic.format(diagnostics, "cannot load #{inspect(module)}")
    end

    Enum.each(schemas, &Syntax.attach(ctx, &1))

    for {dialect, [_ | _] = owned} <- behaviour,
        do: Behaviour.install(ctx, dialect, owned, timeout)

    MLIR.LogicalResult.new(true)
  end

  defp write(ctx, schemas) do
    dialects =
      for schema <- schemas do
        {schema.name, place(schema), Enum.map(schema.definitions, &definition(&1, schema, ctx))}
      end

    Native.irdl_write(ctx, dialects)
  end

  defp definition(definition, schema, ctx) do
    graph = Graph.new(definition)

    constraints =
      Definition.blame(definition, fn -> Enum.map(graph.constraints, &constraint(&1, ctx)) end)

    shape =
      if definition.kind == :op,
        do: op_shape(definition, graph, schema),
        else: element_shape(definition, graph)

    symbol = symbol({definition.kind, schema.name, definition.name, schema.module})
    {definition.kind, symbol, place(definition), constraints, shape}
  end

  defp constraint({:is, value, []}, ctx), do: {:is, Element.resolve(value, ctx), []}

  defp constraint({kind, {_, dialect, _, _} = it, parts}, _ctx),
    do: {kind, {dialect, symbol(it)}, parts}

  defp constraint(constraint, _ctx), do: constraint

  # IRDL has one namespace. A type or an attribute keeps its sigil only where it needs it.
  defp symbol({kind, _dialect, name, module}) do
    rivals = for other <- [:op, :type, :attribute] -- [kind], do: Definition.function(other, name)
    shared? = Enum.any?(rivals, &function_exported?(module, &1, 0))
    if shared?, do: %{type: "!", attribute: "#", op: ""}[kind] <> name, else: name
  end

  defp element_shape(element, graph) do
    cases =
      with {all, bits?} <- element.cases,
           do:
             {for({name, value} <- all, do: {Atom.to_string(name), value}), bits?,
              element.separator}

    {graph.parameters, List.first(element.formats), cases, :memref_element in element.traits,
     :vector_element in element.traits}
  end

  defp op_shape(%Definition{traits: traits} = op, graph, schema) do
    parents =
      for {:has_parent, parents} <- traits,
          parent <- List.wrap(parents),
          do: Definition.op_name(parent, schema.name)

    successors =
      for {name, kind} <- op.successors do
        {name, kind == :variadic, if(is_tuple(kind), do: elem(kind, 1))}
      end

    symbol_uses = for {:symbol_user, attribute} <- traits, do: Atom.to_string(attribute)
    segmented? = &(Enum.count(&1, fn {_, _, count} -> count != :single end) > 1)

    properties? =
      graph.attributes != [] or segmented?.(graph.operands) or segmented?.(graph.results)

    traits = {Enum.filter(traits, &is_atom/1), parents, symbol_uses, properties?, {nil, nil, nil}}
    {graph.operands, graph.results, graph.attributes, graph.regions, successors, traits}
  end

  defp place(%{file: file, line: line}), do: {file, line}
end
