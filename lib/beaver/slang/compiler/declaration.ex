defmodule Beaver.Slang.Compiler.Declaration do
  @moduledoc false
  # Takes one `deftype`, `defattr`, `defenum`, `defop` or `defconstraint` apart. Constraints and callbacks
  # stay quoted, since they can only run once the module is compiled.

  alias Beaver.Slang.Compiler.{Callbacks, Cases, Mistake, Names, Traits}

  @parts [:results, :attributes, :regions]

  @enforce_keys [:kind, :name, :env]
  defstruct [
    :kind,
    :name,
    :mnemonic,
    :env,
    :doc,
    :body,
    :cases,
    separator: "|",
    order: @parts,
    parameters: [],
    operands: [],
    statements: [],
    results: [],
    attributes: [],
    regions: [],
    successors: [],
    traits: [],
    formats: [],
    interfaces: [],
    callbacks: []
  ]

  @type kind :: :type | :attribute | :op | :constraint
  @type slot :: {String.t(), Macro.t()}

  @type t :: %__MODULE__{
          kind: kind(),
          name: atom(),
          mnemonic: String.t() | nil,
          env: Macro.Env.t(),
          doc: String.t() | false | nil,
          body: Macro.t(),
          cases: Beaver.Slang.Definition.cases() | nil,
          separator: String.t(),
          order: [:results | :attributes | :regions],
          parameters: [slot()],
          operands: [slot()],
          statements: [Macro.t()],
          results: [slot()],
          attributes: [slot()],
          regions: [{String.t(), [Macro.t()] | nil, pos_integer() | nil, variadic? :: boolean()}],
          successors: [Beaver.Slang.Definition.successor()],
          traits: term(),
          formats: [String.t()],
          interfaces: keyword(),
          callbacks: keyword()
        }

  @op_callbacks [:verify, :fold, :fold_when, :canonicalize]
  @op_options ~w(name do results operand_names result_names attributes regions successors traits interfaces format)a ++
                @op_callbacks
  @counts [:single, :optional, :variadic]

  @doc "An enum has its cases and its options as a pair."
  @spec parse(kind() | :enum, Macro.t(), Macro.t(), Macro.Env.t()) :: t()
  def parse(:enum, call, {cases, options}, env) do
    {cases, options} = inline_attributes({cases, options}, env)

    options =
      Mistake.keyword!(env, options, "defenum option", [:name, :bits, :separator, :format, :alias])

    {name, arguments} = head!(env, :enum, call)
    if arguments != [], do: Mistake.raise!(env, "an enum has cases, and no parameters")
    value = quote do: value = Beaver.Slang.Plain.integer()

    own =
      options |> Keyword.drop([:bits, :separator]) |> Keyword.put_new(:format, "`<` $value `>`")

    cases = Cases.new!(env, evaluate(cases, env), Mistake.boolean!(env, options, :bits))
    separator = evaluate(options[:separator] || "|", env)

    if not (is_binary(separator) and String.trim(separator, " ") in ["|", ","]),
      do:
        Mistake.raise!(
          env,
          ~s(:separator is "|" or ",", with any spaces, got: #{inspect(separator)})
        )

    %{parse(:attribute, {name, [], [value]}, own, env) | cases: cases, separator: separator}
  end

  def parse(kind, call, options, env) do
    {name, arguments} = head!(env, kind, inline_attributes(call, env))
    options = inline_attributes(options, env)
    declaration = fill(%__MODULE__{kind: kind, name: name, env: env}, arguments, options)
    %{declaration | mnemonic: mnemonic(declaration, options[:name])}
  end

  @doc "How many parameters an element may be given. An enum without one stands for any case."
  @spec arities(t()) :: Range.t()
  def arities(%__MODULE__{cases: {_, _}}), do: 0..1

  def arities(%__MODULE__{parameters: parameters}) do
    required = parameters |> Enum.reverse() |> Enum.drop_while(&optional?(elem(&1, 1)))
    length(required)..length(parameters)
  end

  @doc "Replaces each `@name` with the value that it has at this point of the module."
  @spec inline_attributes(Macro.t(), Macro.Env.t()) :: Macro.t()
  def inline_attributes(quoted, env) do
    Macro.postwalk(quoted, fn
      {:@, _, [{name, _, context}]} when is_atom(name) and is_atom(context) ->
        if not Module.has_attribute?(env.module, name) do
          Mistake.raise!(env, "the module attribute @#{name} is not set")
        end

        env.module |> Module.get_attribute(name) |> Macro.escape()

      other ->
        other
    end)
  end

  defp optional?({:=, _, [left, right]}), do: optional?(left) or optional?(right)

  defp optional?(expression),
    do:
      is_tuple(expression) and elem(expression, 0) == :optional and
        not match?({_, _, context} when is_atom(context), expression)

  defp mnemonic(%{name: name}, nil), do: Atom.to_string(name)
  defp mnemonic(%{env: env} = it, given), do: Names.mnemonic!(env, evaluate(given, env), it.kind)

  defp head!(env, kind, call) do
    case Macro.decompose_call(call) do
      {name, arguments} when kind == :constraint ->
        {name, arguments}

      {name, arguments} ->
        Names.check!(env, name, Atom.to_string(kind))
        {name, arguments}

      _ ->
        Mistake.raise!(env, "expected name(arguments), got: #{Macro.to_string(call)}")
    end
  end

  defp fill(%{kind: :constraint, env: env} = declaration, arguments, options) do
    options = Mistake.keyword!(env, options, "defconstraint option", [:do])
    body = options[:do] || Mistake.raise!(env, "a named constraint needs a do block")

    parameters =
      Enum.map(arguments, fn
        {name, _, context} = variable when is_atom(name) and is_atom(context) ->
          {Atom.to_string(name), variable}

        other ->
          Mistake.raise!(
            env,
            "the parameters of a named constraint are variables, got: #{Macro.to_string(other)}"
          )
      end)

    Mistake.unique!(env, Enum.map(parameters, &elem(&1, 0)), "parameter")
    {statements, body} = split_block(body)
    %{declaration | parameters: parameters, statements: statements, body: body}
  end

  defp fill(%{kind: :op, env: env} = declaration, operands, options) do
    options = Mistake.keyword!(env, options, "defop option", @op_options)
    {statements, result_keys, results} = results(env, options)
    attributes = attributes(env, options)
    {region_names, regions} = env |> regions(Keyword.get(options, :regions, [])) |> Enum.unzip()
    {successor_names, successors} = env |> successors(options) |> Enum.unzip()

    [operand_names, result_names, attribute_names, region_names, successor_names] =
      Names.number_repeats([
        names(env, options, :operand_names, operands) || Names.infer(env, operands, "operands"),
        names(env, options, :result_names, results) || result_keys ||
          Names.infer(env, results, "result"),
        Enum.map(attributes, &elem(&1, 0)),
        region_names,
        successor_names
      ])

    declaration = %{
      declaration
      | operands: Enum.zip(operand_names, operands),
        order: order(options),
        statements: statements,
        results: Enum.zip(result_names, results),
        attributes: Enum.zip(attribute_names, Enum.map(attributes, &elem(&1, 1))),
        regions: Enum.zip_with(region_names, regions, &Tuple.insert_at(&2, 0, &1)),
        successors:
          Enum.zip(successor_names, Enum.map(successors, &successor(env, &1, operand_names))),
        traits: evaluate(Keyword.get(options, :traits, []), env),
        formats: Beaver.Slang.Syntax.formats!(env, evaluate(options[:format], env)),
        interfaces: Callbacks.interfaces!(env, Keyword.get(options, :interfaces, [])),
        callbacks: Callbacks.check!(env, Keyword.take(options, @op_callbacks))
    }

    if options[:fold_when] && !options[:fold], do: Mistake.raise!(env, ":fold_when needs a :fold")
    Traits.check!(declaration)
    add_symbol_attributes(declaration)
  end

  defp fill(%{kind: kind, env: env} = declaration, parameters, options) do
    what = if kind == :type, do: "deftype option", else: "defattr option"
    own = if kind == :type, do: [:traits], else: []

    options =
      Mistake.keyword!(env, options, what, ~w(name parameter_names verify format alias)a ++ own)

    traits = List.wrap(evaluate(options[:traits], env))
    formats = Beaver.Slang.Syntax.formats!(env, evaluate(options[:format], env))
    if length(formats) > 1, do: Mistake.raise!(env, "a type or an attribute has one format")

    for trait <- traits,
        trait not in [:memref_element, :vector_element],
        do:
          Mistake.unknown!(env, "trait of a type", inspect(trait), [
            ":memref_element",
            ":vector_element"
          ])

    [names] =
      Names.number_repeats([
        names(env, options, :parameter_names, parameters) ||
          Names.infer(env, parameters, "parameters")
      ])

    callbacks = Callbacks.check!(env, Keyword.take(options, [:verify, :alias]))

    %{
      declaration
      | parameters: Enum.zip(names, parameters),
        callbacks: callbacks,
        traits: traits,
        formats: formats
    }
  end

  # A variable is in scope from where it is written, so the parts are evaluated in that order.
  defp order(options) do
    written = for {key, _} <- options, do: if(key == :do, do: :results, else: key)
    Enum.filter(written, &(&1 in @parts)) ++ (@parts -- written)
  end

  defp names(env, options, option, expressions) do
    if names = options[option] do
      Names.explicit!(env, option, evaluate(names, env), length(expressions))
    end
  end

  defp results(env, options) do
    if Keyword.has_key?(options, :do) and Keyword.has_key?(options, :results) do
      Mistake.raise!(env, "give an op's results in either :do or :results, not both")
    end

    {statements, last} = split_block(options[:do] || options[:results] || [])
    results = List.wrap(last)

    if results != [] and Enum.all?(results, &named?/1) do
      {keys, results} = env |> Mistake.keyword!(results, "result") |> Enum.unzip()
      {statements, Enum.map(keys, &Names.check!(env, &1, "result")), results}
    else
      if Enum.any?(results, &named?/1), do: Mistake.raise!(env, "name all results or none")
      {statements, nil, results}
    end
  end

  defp named?(result), do: match?({key, _} when is_atom(key) and key not in @counts, result)

  defp split_block({:__block__, _, []}), do: {[], []}
  defp split_block({:__block__, _, lines}), do: {Enum.drop(lines, -1), List.last(lines)}
  defp split_block(expression), do: {[], expression}

  # IRDL puts no rule on attribute names.
  defp attributes(env, options) do
    for {name, constraint} <- Mistake.keyword!(env, options[:attributes] || [], "attribute"),
        do: {Atom.to_string(name), constraint}
  end

  defp add_symbol_attributes(declaration) do
    string = quote(do: base("#builtin.string"))

    implied =
      for {name, _} = attribute <- [{"sym_name", string}, {"sym_visibility", {:optional, string}}],
          :symbol in declaration.traits and not List.keymember?(declaration.attributes, name, 0),
          do: attribute

    %{declaration | attributes: declaration.attributes ++ implied}
  end

  defp regions(env, regions) do
    entries = Enum.with_index(List.wrap(regions), 1)

    named =
      for {{name, descriptor}, _} <- entries,
          is_atom(name),
          not descriptor?({name, descriptor}),
          do: name

    Mistake.unique!(env, named, "region")

    regions =
      for {entry, position} <- entries do
        case {descriptor?(entry), entry} do
          {false, {name, descriptor}} when is_atom(name) ->
            {Names.check!(env, name, "region"), counted_region(env, descriptor)}

          _ ->
            {"region_#{position}", counted_region(env, entry)}
        end
      end

    if Enum.count(regions, &match?({_name, {_, _, true}}, &1)) > 1,
      do: Mistake.raise!(env, "an op has at most one variadic region")

    regions
  end

  # A region may itself be called `sized` or `region`.
  defp descriptor?({tag, inner}) when tag in [:sized, :region], do: not descriptor?(inner)
  defp descriptor?(entry), do: entry == :any

  defp counted_region(env, :variadic), do: counted_region(env, {:variadic, [], [:any]})

  defp counted_region(env, {:variadic, _, [each]}),
    do: Tuple.insert_at(region(env, each), 2, true)

  defp counted_region(env, descriptor), do: Tuple.insert_at(region(env, descriptor), 2, false)

  defp region(_env, :any), do: {nil, nil}
  defp region(env, {:sized, size}), do: {nil, block_count(env, size)}

  defp region(env, {:region, options}) do
    options = Mistake.keyword!(env, options, "region option", [:args, :size])

    {options[:args] && List.wrap(options[:args]),
     options[:size] && block_count(env, options[:size])}
  end

  defp region(env, other) do
    choices = [
      ":any",
      "{:sized, blocks}",
      "{:region, args: constraints, size: blocks}",
      "variadic(descriptor)"
    ]

    Mistake.unknown!(env, "region descriptor", Macro.to_string(other), choices)
  end

  defp block_count(env, quoted) do
    case evaluate(quoted, env) do
      size when is_integer(size) and size in 1..2_147_483_647 ->
        size

      size ->
        Mistake.raise!(env, "a region's size must be a positive integer, got: #{inspect(size)}")
    end
  end

  defp successors(env, options) do
    successors =
      for successor <- options |> Keyword.get(:successors, []) |> evaluate(env) |> List.wrap() do
        {name, kind} = if match?({_, _}, successor), do: successor, else: {successor, :any}
        {Names.check!(env, name, "successor"), kind}
      end

    Mistake.unique!(env, Enum.map(successors, &elem(&1, 0)), "successor")

    if Enum.count(successors, &(elem(&1, 1) == :variadic)) > 1 do
      Mistake.raise!(env, "an op has at most one variadic successor")
    end

    successors
  end

  defp successor(_env, kind, _operands) when kind in [:any, :variadic], do: kind

  defp successor(env, {:args, operand}, operands) when is_atom(operand) do
    name = Atom.to_string(operand)
    if name not in operands, do: Mistake.unknown!(env, "operand", name, operands)
    {:args, name}
  end

  defp successor(env, other, _operands) do
    choices = [":any", ":variadic", "{:args, operand}"]
    Mistake.unknown!(env, "successor descriptor", inspect(other), choices)
  end

  defp evaluate(quoted, env), do: quoted |> Code.eval_quoted([], env) |> elem(0)
end
