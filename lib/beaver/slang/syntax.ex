defmodule Beaver.Slang.Syntax do
  @moduledoc false
  # The `:format` of `defop`. The grammar engine is native, so this only describes each op to it:
  # when the dialect is compiled, to check; when it is loaded; and to export a registry.

  alias Beaver.MLIR
  alias Beaver.Slang.{Definition, Element, Graph, Schema}
  alias Beaver.Slang.Compiler.Mistake
  alias Zirium.Runtime.Native

  # How a constraint's value and those of its parts follow from one another.
  @inference %{
    is: :exact,
    parametric: :built,
    all_of: :same,
    shaped_of: :holding,
    typed: :holding
  }

  @doc "Reads the option's value, and has the formats checked once the module can be evaluated."
  @spec formats!(Macro.Env.t(), term()) :: [String.t()]
  def formats!(_env, nil), do: []

  def formats!(env, option) do
    formats = List.wrap(option)

    if formats == [] or not Enum.all?(formats, &(is_binary(&1) and String.valid?(&1))) do
      Mistake.raise!(env, ":format is a string or a list of strings, got: #{inspect(option)}")
    end

    if {__MODULE__, :check!} not in Module.get_attribute(env.module, :after_compile) do
      Module.put_attribute(env.module, :after_compile, {__MODULE__, :check!})
    end

    formats
  end

  @spec check!(Macro.Env.t(), binary()) :: :ok
  def check!(env, _bytecode) do
    schema = env.module.__slang__()

    Enum.each(with_formats(schema), fn op ->
      with {index, column, rule} <- Native.format_check(describe(op, schema)) do
        message = "invalid format for #{full_name(op, schema)}, column #{column}: #{rule}"

        Mistake.raise!(
          %{env | line: op.line},
          message <> excerpt(Enum.at(op.formats, index), column)
        )
      end
    end)
  end

  @spec attach(MLIR.Context.t(), Schema.t()) :: :ok
  def attach(ctx, schema),
    do: Enum.each(with_formats(schema), &Native.format_attach(ctx, describe(&1, schema)))

  @doc "Registry JSON with the formats that a registry can express."
  @spec export(module()) :: String.t()
  def export(module) do
    schema = Schema.fetch!(module)
    Native.format_export(Enum.map(with_formats(schema), &describe(&1, schema)))
  end

  @doc "The ops that have formats, in this dialect and in those that it refers to."
  @spec op_names(module()) :: [String.t()]
  def op_names(module) do
    for schema <- Schema.with_dependencies(module),
        op <- with_formats(schema),
        do: full_name(op, schema)
  end

  defp with_formats(schema), do: Enum.filter(schema.definitions, &(&1.formats != []))
  defp full_name(op, schema), do: "#{schema.name}.#{op.name}"

  defp excerpt(format, column) do
    line = String.replace(format, ~r/\s/u, " ")
    "\n\n    #{line}\n    #{String.duplicate(" ", column - 1)}^"
  end

  defp describe(%Definition{} = op, schema) do
    graph = Graph.new(op)

    %{
      name: full_name(op, schema),
      formats: op.formats,
      constraints: Enum.map(graph.constraints, &inference/1),
      operands: graph.operands,
      results: graph.results,
      attributes: Enum.map(graph.attributes, &attribute(&1, graph, op)),
      regions: Enum.map(graph.regions, &elem(&1, 0)),
      successors: Enum.map(op.successors, &successor/1),
      has_one_type: :same_operands_and_result_type in op.traits,
      is_constant: :constant_like in op.traits
    }
  end

  defp inference({:any_of, _, [only]}), do: {:same, [only]}
  defp inference({kind, _argument, parts}), do: {Map.get(@inference, kind, :other), parts}

  defp successor({name, :variadic}), do: {name, :variadic}
  defp successor({name, _kind}), do: {name, :single}

  defp attribute({name, id, optional?, _default}, graph, op) do
    anchors? = Enum.any?(op.formats, &String.contains?(&1, "$#{name}^"))
    {name, id, optional?, anchors? and unit?(Enum.at(graph.constraints, id))}
  end

  defp unit?({:base_name, name, _parts}), do: name == "#builtin.unit"

  defp unit?({:is, value, _parts}) do
    MLIR.Context.with_context([allow_unregistered: true], fn ctx ->
      MLIR.to_string(Element.resolve(value, ctx)) == "unit"
    end)
  end

  defp unit?(_constraint), do: false
end
