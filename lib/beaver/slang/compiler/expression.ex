defmodule Beaver.Slang.Compiler.Expression do
  @moduledoc false
  # Turns the constraint expressions of one declaration into ordinary Elixir. Each `x = c` becomes
  # a statement of its own, so that a variable is in scope everywhere after the place that binds it.

  alias Beaver.Slang.Compiler.Mistake
  alias Beaver.Slang.{Composite, Constraint, Plain}

  @enforce_keys [:env, :elements, :constraints]
  defstruct [:env, :elements, :constraints, variables: [], statements: [], expands: []]

  @type t :: %__MODULE__{
          env: Macro.Env.t(),
          elements: %{atom() => Range.t()},
          constraints: MapSet.t({atom(), arity()}),
          variables: [atom()],
          statements: [Macro.t()],
          expands: [{atom(), arity()}]
        }

  @typedoc "Where an expression stands. `:code` is any Elixir, which need not be a constraint."
  @type position :: :value | :attribute | :nested | :code

  @unary [:is, :shaped_of, :array_of, :typed]
  @combinators [:any_of, :all_of]
  @counts [:single, :optional, :variadic]
  @builtins [any: 0, base: 1, optional: 2, variadic: 2] ++
              for(name <- @unary ++ @combinators ++ @counts, do: {name, 1})
  # These give way to the dialect's own names, so more can be added without breaking one.
  @yielding for module <- [Plain, Composite], it <- module.__info__(:functions), do: {it, module}
  @implied_aliases [Type: [:Beaver, :MLIR], Attribute: [:Beaver, :MLIR], MLIR: [:Beaver]]

  @doc "Evaluates the expression into a fresh variable, which it returns."
  @spec evaluate(Macro.t(), position(), t()) :: {Macro.t(), t()}
  def evaluate(expression, position, scope) do
    {code, scope} = translate(expression, position, scope)
    variable = generated(Macro.unique_var(:constraint, __MODULE__))
    {variable, emit(scope, quote(do: unquote(variable) = unquote(code)))}
  end

  @doc "Adds a statement of a `do` body."
  @spec statement(Macro.t(), t()) :: t()
  def statement({:=, _, _} = binding, scope), do: binding |> evaluate(:code, scope) |> elem(1)

  def statement(expression, scope) do
    {code, scope} = translate(expression, :code, scope)
    emit(scope, code)
  end

  @doc "Brings a parameter of a named constraint into scope."
  @spec parameter(Macro.t(), t()) :: t()
  def parameter(variable, scope), do: variable |> bind(variable, scope) |> elem(1)

  @doc "The function body that runs the statements so far and returns `result`."
  @spec body(t(), Macro.t()) :: Macro.t()
  def body(scope, result) do
    block = {:__block__, [], Enum.reverse([result | scope.statements])}
    block |> imply_aliases(scope.env) |> imply_sigils(scope.env)
  end

  @doc "The function that expands a named constraint."
  @spec constraint_function(atom()) :: atom()
  def constraint_function(name), do: :"__slang_constraint_#{name}__"

  defp translate({:=, _, [{name, _, context} = variable, right]}, position, scope)
       when is_atom(name) and is_atom(context) do
    {code, scope} = translate(right, position, scope)
    if name == :_, do: {code, scope}, else: bind(variable, code, scope)
  end

  defp translate({:=, meta, [pattern, right]}, :code, scope) do
    {code, scope} = translate(right, :code, scope)
    names = for {name, _, context} when is_atom(context) <- Macro.prewalker(pattern), do: name
    {{:=, meta, [pattern, code]}, %{scope | variables: names ++ scope.variables}}
  end

  defp translate({:|>, _, [left, right]}, position, scope),
    do: translate(Macro.pipe(left, right, 0), position, scope)

  defp translate({:^, _, [call]}, _position, scope) do
    case Macro.decompose_call(call) do
      {name, arguments} ->
        signature = {name, length(arguments)}

        if signature not in scope.constraints do
          choices = Enum.map(Enum.sort(scope.constraints), &("^" <> signature(&1)))
          Mistake.unknown!(scope.env, "named constraint", "^" <> signature(signature), choices)
        end

        expand(scope.env.module, name, arguments, %{scope | expands: [signature | scope.expands]})

      {module, name, arguments} ->
        expand(module, name, arguments, scope)

      :error ->
        not_a_constraint!({:^, [], [call]}, scope)
    end
  end

  defp translate({name, _, context} = variable, _position, scope)
       when is_atom(name) and is_atom(context) do
    cond do
      name in scope.variables -> {variable, scope}
      name == :_ -> {builtin(:any, []), scope}
      Macro.special_form?(name, 0) -> {variable, scope}
      true -> unbound!(name, scope)
    end
  end

  defp translate({count, inner}, position, scope) when count in @counts and position != :code,
    do: translate({count, [], [inner]}, position, scope)

  defp translate({name, meta, arguments} = call, position, scope)
       when is_atom(name) and is_list(arguments) do
    signature = {name, length(arguments)}

    cond do
      signature in @builtins ->
        translate_builtin(name, arguments, position, scope)

      Map.has_key?(scope.elements, name) ->
        translate_element(name, arguments, scope)

      Macro.special_form?(name, length(arguments)) or macro?(scope.env, signature) or name == :-> ->
        {qualify(call, scope), scope}

      Module.defines?(scope.env.module, signature) or imported?(scope.env, signature) ->
        {arguments, scope} = translate_all(arguments, :code, scope)
        {{name, meta, arguments}, scope}

      List.keymember?(@yielding, signature, 0) ->
        {arguments, scope} = translate_all(arguments, :nested, scope)
        {remote(elem(List.keyfind(@yielding, signature, 0), 1), name, arguments), scope}

      true ->
        elements = for {name, arities} <- Enum.sort(scope.elements), do: {name, arities.last}

        choices =
          Enum.map(
            Enum.sort(@builtins) ++ Enum.map(@yielding, &elem(&1, 0)) ++ elements,
            &signature/1
          )

        Mistake.unknown!(scope.env, "constraint", signature(signature), choices)
    end
  end

  defp translate({{:., _, _} = function, meta, arguments}, _position, scope) do
    {arguments, scope} = translate_all(arguments, :code, scope)
    {{function, meta, arguments}, scope}
  end

  defp translate({left, right}, :code, scope) do
    {[left, right], scope} = translate_all([left, right], :code, scope)
    {{left, right}, scope}
  end

  defp translate(list, position, scope) when is_list(list) and position != :value,
    do: translate_all(list, :code, scope)

  defp translate(literal, position, scope) do
    attribute? = is_boolean(literal) or is_number(literal) or is_binary(literal)

    if position == :code or (attribute? and position != :value),
      do: {literal, scope},
      else: not_a_constraint!(literal, scope)
  end

  defp translate_all(expressions, position, scope),
    do: Enum.map_reduce(expressions, scope, &translate(&1, position, &2))

  defp translate_builtin(count, [inner | options], position, scope) when count in @counts do
    check_count!(scope.env, count, position)
    check_count_options!(scope.env, count, position, options)
    {inner, scope} = translate(inner, :nested, scope)
    {options, scope} = translate_all(options, :code, scope)
    {builtin(count, [inner | options]), scope}
  end

  defp translate_builtin(name, [list], _position, scope) when name in @combinators do
    {list, scope} =
      cond do
        is_list(list) -> translate_all(list, :nested, scope)
        match?({_, _, _}, list) -> translate(list, :code, scope)
        true -> Mistake.raise!(scope.env, "#{name} takes a list, got: #{Macro.to_string(list)}")
      end

    {builtin(name, [list]), scope}
  end

  # A base ignores parameters, so they may be left out.
  defp translate_builtin(:base, [{name, meta, []}], position, %{elements: elements} = scope)
       when is_map_key(elements, name) and
              :erlang.map_get(:last, :erlang.map_get(name, elements)) > 0 do
    wildcards = List.duplicate({:_, [], nil}, elements[name].last)
    translate_builtin(:base, [{name, meta, wildcards}], position, scope)
  end

  defp translate_builtin(name, arguments, _position, scope) do
    {arguments, scope} = translate_all(arguments, :nested, scope)
    {builtin(name, arguments), scope}
  end

  defp translate_element(name, arguments, scope) do
    %Range{first: least, last: most} = scope.elements[name]

    if length(arguments) not in least..most do
      counts = Enum.join(Enum.uniq([least, most]), " to ")
      Mistake.raise!(scope.env, "#{name} takes #{counts} parameter(s), got #{length(arguments)}")
    end

    {arguments, scope} =
      Enum.map_reduce(
        arguments,
        scope,
        &translate(&1, if(is_atom(&1), do: :code, else: :nested), &2)
      )

    {remote(scope.env.module, name, arguments), scope}
  end

  defp check_count!(env, count, :nested) do
    Mistake.raise!(
      env,
      "#{count} applies to a whole operand, result, attribute, parameter or region argument, " <>
        "not to a part of a constraint"
    )
  end

  defp check_count!(env, :variadic, :attribute),
    do:
      Mistake.raise!(
        env,
        "an attribute or a parameter is single or optional; use array_of for a list"
      )

  defp check_count!(_env, _count, _position), do: :ok

  defp check_count_options!(_env, _count, _position, []), do: :ok

  defp check_count_options!(env, :variadic, _position, [options]),
    do: Mistake.keyword!(env, options, "variadic option", [:mixed])

  defp check_count_options!(env, :optional, position, [options]) do
    if Mistake.keyword!(env, options, "optional option", [:default]) != [] and position == :value do
      Mistake.raise!(env, "only an attribute or a parameter can have a default")
    end
  end

  defp expand(module, name, arguments, scope) do
    {arguments, scope} = translate_all(arguments, :code, scope)
    {remote(module, constraint_function(name), arguments), scope}
  end

  defp bind({name, _, _} = variable, code, scope) do
    binding = quote(do: unquote(generated(variable)) = unquote(builtin(:bind, [code, name])))
    {variable, emit(%{scope | variables: [name | scope.variables]}, binding)}
  end

  # Code with scopes of its own, such as `fn` and `for`, is left to Elixir but for our own calls.
  defp qualify(code, scope) do
    Macro.prewalk(code, fn
      {:^, _, [{name, _, arguments}]} = pin when is_atom(name) ->
        arguments = if is_list(arguments), do: arguments, else: []

        if {name, length(arguments)} in scope.constraints,
          do: remote(scope.env.module, constraint_function(name), arguments),
          else: pin

      {name, _, arguments} = call when is_atom(name) and is_list(arguments) ->
        cond do
          {name, length(arguments)} in @builtins ->
            builtin(name, arguments)

          length(arguments) in Map.get(scope.elements, name, []) ->
            remote(scope.env.module, name, arguments)

          true ->
            call
        end

      other ->
        other
    end)
  end

  defp imply_aliases(code, env) do
    Macro.prewalk(code, fn
      {:__aliases__, meta, [first | _] = parts} = original when is_atom(first) ->
        prefix = @implied_aliases[first]

        if prefix && Macro.Env.fetch_alias(env, first) == :error,
          do: {:__aliases__, meta, [Elixir | prefix] ++ parts},
          else: original

      other ->
        other
    end)
  end

  defp imply_sigils(code, env) do
    missing? = fn
      {name, _, [_, _]} when is_atom(name) -> sigil?({name, 2}) and not imported?(env, {name, 2})
      _ -> false
    end

    if Enum.any?(Macro.prewalker(code), missing?) do
      quote do
        import Beaver.Sigils
        unquote(code)
      end
    else
      code
    end
  end

  defp sigil?(signature), do: signature in [sigil_a: 2, sigil_t: 2]
  defp imported?(env, signature), do: Macro.Env.lookup_import(env, signature) != []

  defp macro?(env, signature),
    do: sigil?(signature) or List.keymember?(Macro.Env.lookup_import(env, signature), :macro, 0)

  @spec unbound!(atom(), t()) :: no_return()
  defp unbound!(name, scope) do
    hint =
      if {name, 0} in scope.constraints,
        do: "write ^#{name} for the named constraint",
        else: "bind it first, as in #{name} = any()"

    bound = scope.variables |> Enum.reverse() |> Enum.uniq() |> Enum.join(", ")
    Mistake.raise!(scope.env, "unknown variable #{name}: #{hint}; the choices are: [#{bound}]")
  end

  @spec not_a_constraint!(Macro.t(), t()) :: no_return()
  defp not_a_constraint!(expression, scope) do
    choices = ["a type", "^named" | Enum.map(Enum.sort(@builtins), &signature/1)]
    Mistake.unknown!(scope.env, "constraint", Macro.to_string(expression), choices)
  end

  defp signature({name, arity}), do: "#{name}/#{arity}"
  defp emit(scope, statement), do: %{scope | statements: [statement | scope.statements]}
  defp generated({name, meta, context}), do: {name, [generated: true] ++ meta, context}
  defp builtin(name, arguments), do: remote(Constraint, name, arguments)

  defp remote(module, name, arguments),
    do: quote(do: unquote(module).unquote(name)(unquote_splicing(arguments)))
end
