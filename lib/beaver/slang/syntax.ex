defmodule Beaver.Slang.Syntax do
  @moduledoc false
  # The `:format` option. The grammar engine is native, so this only describes each declaration to
  # it: when the dialect is compiled, to check; when it is loaded; and to export a registry.

  alias Beaver.MLIR
  alias Beaver.Slang.{Definition, Directives, Element, Graph, Notation, Schema}
  alias Beaver.Slang.Compiler.Mistake
  alias Zirium.Runtime.Native

  # How a constraint's value and those of its parts follow from one another.
  @inference %{
    is: :exact,
    parametric: :built,
    tensor_of: :built,
    complex_of: :built,
    all_of: :same,
    plain: :same,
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

    for %{formats: [_ | _]} = definition <- schema.definitions,
        finding <- findings(definition, schema) do
      report!(finding, definition, full_name(definition, schema), %{env | line: definition.line})
    end

    :ok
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

  defp with_formats(schema),
    do: Enum.filter(schema.definitions, &(&1.kind == :op and &1.formats != []))

  defp full_name(it, schema), do: Definition.spelling({it.kind, schema.name, it.name, nil})

  defp findings(%Definition{kind: :op} = op, schema) do
    if op.name =~ "-",
      do: [{:ambiguity, 0, "MLIR reads a name with a dash only in quotes", true}],
      else: Native.format_check(describe(op, schema))
  end

  defp findings(%Definition{cases: {_, _}, formats: [format]} = enum, _schema),
    do:
      Native.format_check_element(format, [{:declared, "", keywords(enum)}], [{"value", 0, false}])

  defp findings(%Definition{formats: [format]} = element, _schema) do
    graph = Graph.new(element)

    parameters =
      for {name, id, optional?, default} <- graph.parameters do
        {_kind, _argument, parts} = Enum.at(graph.constraints, id)
        {name, if(optional? and default == nil, do: List.last(parts), else: id), optional?}
      end

    Native.format_check_element(format, Enum.map(graph.constraints, &look/1), parameters)
  end

  defp report!({:mistake, index, column, rule}, definition, name, env) do
    message = "invalid format for #{name}, column #{column}: #{rule}"
    Mistake.raise!(env, message <> excerpt(Enum.at(definition.formats, index), column))
  end

  defp report!({:ambiguity, _index, why, true}, _definition, name, env),
    do: Mistake.raise!(env, "the format of #{name} cannot be read back: #{why}")

  defp report!({:ambiguity, _index, why, false}, _definition, name, env) do
    message = "the format of #{name} cannot always be read back: #{why}"
    IO.warn(message <> ". Such an op is printed in the generic form", Macro.Env.stacktrace(env))
  end

  defp report!({:directive, directive, count}, _definition, name, env) do
    for {job, arity} <- [parse: 1, print: count],
        function = Directives.function(job, directive),
        not function_exported?(env.module, function, arity) do
      Mistake.raise!(
        env,
        "custom<#{directive}> in the format of #{name} needs def #{function}/#{arity}"
      )
    end
  end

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
      looks: Enum.map(graph.constraints, &look/1),
      operands: graph.operands,
      results: graph.results,
      attributes:
        Enum.zip_with(graph.attributes, op.attributes, &attribute(&1, &2, graph, {op, schema})),
      regions:
        for(
          {name, _, _, many?} <- graph.regions,
          do: {name, if(many?, do: :variadic, else: :single)}
        ),
      successors: Enum.map(op.successors, &successor/1),
      has_one_type: :same_operands_and_result_type in op.traits,
      is_constant: :constant_like in op.traits,
      computes_results: Keyword.has_key?(op.interfaces, :result_types),
      lacks_functions: lacks_functions?(graph),
      has_implicit_terminator: List.keymember?(op.traits, :implicit_terminator, 0)
    }
  end

  defp lacks_functions?(graph) do
    verdicts =
      for {{kind, argument, parts}, id} <- Enum.with_index(graph.constraints), reduce: %{} do
        known -> Map.put(known, id, no_function?(kind, argument, Enum.map(parts, &known[&1])))
      end

    Enum.all?(graph.operands ++ graph.results, &verdicts[elem(&1, 1)])
  end

  defp no_function?(:any_of, _argument, parts), do: Enum.all?(parts)
  defp no_function?(:all_of, _argument, parts), do: Enum.any?(parts)

  defp no_function?(:base_name, name, _parts),
    do: name not in ["!builtin.function", "#builtin.type"]

  defp no_function?(kind, _argument, _parts), do: kind not in [:any, :is]

  defp inference({:any_of, _, [only]}), do: {:same, [only]}

  defp inference({:base, identity, []}),
    do: {if(Definition.fetch!(identity).parameters == [], do: :exact, else: :other), []}

  defp inference({kind, _argument, parts}), do: {Map.get(@inference, kind, :other), parts}

  # How a constraint's values can begin.
  defp look({kind, identity, _parts}) when kind in [:base, :parametric],
    do: {:declared, Definition.spelling(identity), keywords(Definition.fetch!(identity))}

  defp look({:base_name, name, _parts}), do: {:named, name}

  defp look({kind, _, _parts}) when kind in [:shaped_of, :tensor_of, :complex_of],
    do: {:named, "!"}

  defp look({:dense_array, _, _parts}), do: :dense_array
  defp look({:array_of, _, _parts}), do: {:named, "#builtin.array"}
  defp look({:any_of, _, parts}), do: {:either, parts}
  defp look({kind, _, parts}) when kind in [:all_of, :plain], do: {:both, parts}
  defp look({:typed, _, _parts}), do: :typed
  defp look(_any), do: :any

  defp keywords(%Definition{cases: nil}), do: []

  defp keywords(%Definition{cases: {all, _bits?}}),
    do: for({name, _} <- all, do: Atom.to_string(name))

  defp successor({name, :variadic}), do: {name, :variadic}
  defp successor({name, _kind}), do: {name, :single}

  defp attribute({name, id, optional?, _default}, {_name, constraint}, graph, {op, schema}) do
    anchors? = Enum.any?(op.formats, &String.contains?(&1, ["$#{name}^", "oilist"]))
    short? = schema.short_forms or Notation.kind(constraint) != nil
    {name, id, optional?, anchors? and unit?(Enum.at(graph.constraints, id)), short?}
  end

  defp unit?({:base_name, name, _parts}), do: name == "#builtin.unit"

  defp unit?({:is, value, _parts}) do
    MLIR.Context.with_context([allow_unregistered: true], fn ctx ->
      MLIR.to_string(Element.resolve(value, ctx)) == "unit"
    end)
  end

  defp unit?(_constraint), do: false
end
