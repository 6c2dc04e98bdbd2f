defmodule Beaver.Slang.Compiler do
  @moduledoc false
  # Runs in the body of a dialect's module. It collects the declarations, and at the end, when
  # every name is known, defines the functions that evaluate them to `Beaver.Slang.Definition`s.

  alias Beaver.Slang.Compiler.{Callbacks, Declaration, Expression, Functions, Mistake, Names}
  alias Beaver.Slang.Definition

  @naming_traits %{has_parent: "parent op", implicit_terminator: "terminator"}

  @spec start(Macro.t(), Macro.Env.t()) :: :ok
  def start(options, env) do
    options = Declaration.inline_attributes(options, env)

    options =
      Mistake.keyword!(env, options, "Slang option", [
        :name,
        :materialize_constant,
        :interfaces,
        :short_forms
      ])

    name =
      options[:name] ||
        Mistake.raise!(env, ~s(Slang requires the :name option, as in name: "toy"))

    name = Names.check!(env, elem(Code.eval_quoted(name, [], env), 0), "dialect")
    callbacks = Callbacks.check!(env, Keyword.take(options, [:materialize_constant]))

    interfaces = Callbacks.interfaces!(env, Keyword.get(options, :interfaces, []), [])

    short_forms = Mistake.boolean!(env, options, :short_forms)

    Module.put_attribute(
      env.module,
      :slang_dialect,
      {name, [callbacks: callbacks, interfaces: interfaces, short_forms: short_forms], env}
    )

    Module.register_attribute(env.module, :slang_declarations, accumulate: true)
    Module.put_attribute(env.module, :after_compile, Beaver.Slang.KeptCode)
    Module.put_attribute(env.module, :before_compile, {__MODULE__, :finish})
  end

  @doc "Code that gives `env`. With `__ENV__` in each declaration, a dialect compiles far slower."
  @spec quote_env(Macro.Env.t()) :: Macro.t()
  def quote_env(%{module: module, function: nil} = env) when module != nil do
    shared = %{env | line: 0}
    key = :"slang_env_#{Base.encode16(:erlang.md5(:erlang.term_to_binary(shared)))}"
    Module.put_attribute(module, key, shared)
    quote do: unquote(__MODULE__).env(unquote(module), unquote(key), unquote(env.line))
  end

  def quote_env(env), do: Mistake.raise!(env, "a declaration belongs in the body of a module")

  @spec env(module(), atom(), non_neg_integer()) :: Macro.Env.t()
  def env(module, key, line), do: %{Module.get_attribute(module, key) | line: line}

  @spec declare(Declaration.kind() | :enum, Macro.t(), Macro.t(), Macro.Env.t()) :: :ok
  def declare(kind, call, options, env) do
    {dialect, _behaviour, _env} =
      Module.get_attribute(env.module, :slang_dialect) ||
        Mistake.raise!(env, ~s(put `use Beaver.Slang, name: "..."` before any declaration))

    declaration = %{Declaration.parse(kind, call, options, env) | doc: take_doc(env.module)}
    claim_name!(declaration)
    Module.put_attribute(env.module, :slang_declarations, declaration)
    define(Functions.constructors(declaration, dialect), env)
  end

  @spec finish(Macro.Env.t()) :: :ok
  def finish(%{module: module}) do
    {dialect, behaviour, env} = Module.get_attribute(module, :slang_dialect)
    {constraints, definitions} = Enum.split_with(declarations(module), &(&1.kind == :constraint))

    scope = %Expression{
      env: env,
      constraints: MapSet.new(constraints, &signature/1),
      elements:
        for(
          %{kind: kind} = it <- definitions,
          kind != :op,
          into: %{},
          do: {it.name, Declaration.arities(it)}
        )
    }

    expands = Map.new(constraints, &{signature(&1), define_constraint(&1, scope)})
    check_not_recursive!(constraints, expands)
    check_named_ops!(for %{kind: :op} = op <- definitions, do: op)

    mnemonics = Map.new(definitions, &{&1.name, &1.mnemonic})

    Functions.warn_of_clashes(definitions, dialect)

    for declaration <- definitions do
      define_definition(rename_ops(declaration, mnemonics), scope)
      define(Functions.accessors(declaration, dialect), declaration.env)
    end

    behaviour = for {key, code} <- behaviour, do: {key, Expression.body(scope, code)}
    define(entry_points(dialect, behaviour, definitions, env), env)
  end

  defp entry_points(dialect, behaviour, definitions, env) do
    traits = for %{kind: :op, traits: [_ | _]} = op <- definitions, do: {op.mnemonic, op.traits}

    places =
      for it <- definitions, do: {definition_function(it), Map.take(it.env, [:file, :line])}

    doc = with {_line, text} <- Module.get_attribute(env.module, :moduledoc), do: text

    quote do
      @doc false
      @spec __slang__() :: Beaver.Slang.Schema.t()
      def __slang__ do
        %Beaver.Slang.Schema{
          module: __MODULE__,
          name: unquote(dialect),
          file: unquote(env.file),
          line: unquote(env.line),
          doc: unquote(doc),
          short_forms: unquote(behaviour[:short_forms]),
          callbacks: unquote(behaviour[:callbacks]),
          interfaces: unquote(behaviour[:interfaces]),
          # Not a list of calls, over which the Erlang compiler takes quadratic time.
          definitions:
            for {function, place} <- unquote(Macro.escape(places)) do
              Definition.blame(place, fn -> apply(__MODULE__, function, []) end)
            end
        }
      end

      @doc "Builds the dialect's IRDL module, without verifying or registering it."
      @spec __slang_dialect__(Beaver.MLIR.Context.t()) :: Beaver.MLIR.Module.t()
      def __slang_dialect__(ctx), do: Beaver.Slang.Loader.irdl(ctx, __MODULE__)

      @doc "Lists the ops that have traits, with their traits."
      @spec __slang_traits__() :: [{String.t(), list()}]
      def __slang_traits__, do: unquote(Macro.escape(traits))

      @doc "Lists the ops that have interfaces, with their interfaces."
      @spec __slang_interfaces__() :: [{String.t(), keyword()}]
      def __slang_interfaces__, do: Beaver.Slang.Schema.interfaces(__slang__())
    end
  end

  defp define_constraint(%Declaration{env: env} = declaration, scope) do
    variables = Enum.map(declaration.parameters, &elem(&1, 1))
    scope = Enum.reduce(variables, %{scope | env: env}, &Expression.parameter/2)
    scope = Enum.reduce(declaration.statements, scope, &Expression.statement/2)
    {result, scope} = Expression.evaluate(declaration.body, :code, scope)

    quote do
      @doc false
      def unquote(Expression.constraint_function(declaration.name))(unquote_splicing(variables)),
        do: unquote(Expression.body(scope, result))
    end
    |> define(env)

    scope.expands
  end

  defp define_definition(%Declaration{env: env} = declaration, scope) do
    {parameters, scope} = slots(declaration.parameters, :attribute, %{scope | env: env})
    {operands, scope} = slots(declaration.operands, :value, scope)
    {parts, scope} = Enum.map_reduce(declaration.order, scope, &part(&1, declaration, &2))

    definition =
      quote do
        %Definition{
          kind: unquote(declaration.kind),
          name: unquote(declaration.mnemonic),
          file: unquote(env.file),
          line: unquote(env.line),
          doc: unquote(declaration.doc),
          cases: unquote(Macro.escape(declaration.cases)),
          separator: unquote(declaration.separator),
          parameters: unquote(parameters),
          operands: unquote(operands),
          results: unquote(parts[:results]),
          attributes: unquote(parts[:attributes]),
          regions: unquote(parts[:regions]),
          successors: unquote(Macro.escape(declaration.successors)),
          traits: unquote(Macro.escape(declaration.traits)),
          formats: unquote(declaration.formats),
          interfaces: unquote(declaration.interfaces),
          callbacks: unquote(declaration.callbacks)
        }
      end

    quote do
      @doc false
      def unquote(definition_function(declaration))(),
        do: unquote(Expression.body(scope, definition))
    end
    |> define(env)
  end

  defp part(part, declaration, scope) do
    {entries, scope} =
      case part do
        :attributes ->
          slots(declaration.attributes, :attribute, scope)

        :regions ->
          Enum.map_reduce(declaration.regions, scope, &region/2)

        :results ->
          scope = Enum.reduce(declaration.statements, scope, &Expression.statement/2)
          slots(declaration.results, :value, scope)
      end

    {{part, entries}, scope}
  end

  defp slots(slots, position, scope) do
    Enum.map_reduce(slots, scope, fn {name, expression}, scope ->
      {variable, scope} = Expression.evaluate(expression, position, scope)
      {{name, variable}, scope}
    end)
  end

  defp region({_name, nil, _size, _variadic?} = region, scope), do: {Macro.escape(region), scope}

  defp region({name, arguments, size, variadic?}, scope) do
    {arguments, scope} = Enum.map_reduce(arguments, scope, &Expression.evaluate(&1, :value, &2))
    {quote(do: {unquote(name), unquote(arguments), unquote(size), unquote(variadic?)}), scope}
  end

  # An attribute for each name, since reading one that held them all would copy them all.
  defp claim_name!(%{name: name, env: env} = declaration) do
    arity = if declaration.kind == :constraint, do: length(declaration.parameters)
    claim!(env, "#{name}/#{arity}", name)

    if arity == nil,
      do:
        claim!(env, "#{declaration.kind} #{declaration.mnemonic}", inspect(declaration.mnemonic))
  end

  defp claim!(env, claim, what) do
    key = :"slang_line_#{claim}"

    if line = Module.get_attribute(env.module, key),
      do: Mistake.raise!(env, "#{what} is already declared at line #{line}")

    Module.put_attribute(env.module, key, env.line)
  end

  defp check_not_recursive!(constraints, expands) do
    graph = :digraph.new()
    for {from, _} <- expands, do: :digraph.add_vertex(graph, from)
    for {from, targets} <- expands, to <- targets, do: :digraph.add_edge(graph, from, to)
    cyclic = graph |> :digraph_utils.cyclic_strong_components() |> Enum.concat() |> MapSet.new()
    :digraph.delete(graph)

    if first = Enum.find(constraints, &(signature(&1) in cyclic)),
      do: Mistake.raise!(first.env, "the named constraint #{first.name} refers to itself")
  end

  defp check_named_ops!(ops) do
    names = MapSet.new(ops, & &1.name)

    for op <- ops,
        {trait, named} when is_map_key(@naming_traits, trait) <- op.traits,
        name <- List.wrap(named),
        is_atom(name) and name not in names do
      choices = Enum.map(ops, &inspect(&1.name)) ++ [~s(a full name such as "func.func")]
      Mistake.unknown!(op.env, @naming_traits[trait], inspect(name), choices)
    end
  end

  # A trait gives an op by its function's name, which its name in the IR may differ from.
  defp rename_ops(declaration, mnemonics) do
    rename = &if(is_atom(&1), do: String.to_atom(mnemonics[&1]), else: &1)

    traits =
      for trait <- declaration.traits do
        case trait do
          {:has_parent, ops} -> {:has_parent, Enum.map(List.wrap(ops), rename)}
          {:implicit_terminator, op} -> {:implicit_terminator, rename.(op)}
          other -> other
        end
      end

    %{declaration | traits: traits}
  end

  defp take_doc(module) do
    with {_line, doc} <- Module.get_attribute(module, :doc) do
      Module.delete_attribute(module, :doc)
      doc
    end
  end

  defp declarations(module),
    do: module |> Module.get_attribute(:slang_declarations) |> Enum.reverse()

  defp signature(declaration), do: {declaration.name, length(declaration.parameters)}

  defp definition_function(declaration),
    do: Definition.function(declaration.kind, declaration.mnemonic)

  defp define(code, env) do
    Code.eval_quoted(code, [], env)
    :ok
  end
end
