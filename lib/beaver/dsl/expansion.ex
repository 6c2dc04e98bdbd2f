defmodule Beaver.DSL.Expansion do
  @moduledoc false
  # The compile-time half of the building DSL. One hidden variable carries the `Scope`.

  alias Beaver.DSL.Scope

  # The context names no macro module, so hygiene leaves the variable visible to every macro.
  @variable Macro.var(:scope, :beaver_dsl)

  @rewriters for name <- ~w(RewriterBase PatternRewriter ConversionPatternRewriter),
                 do: Module.concat(Beaver.MLIR, name)

  @doc "The scope at a macro's call site."
  @spec scope(Macro.Env.t()) :: Macro.t()
  def scope(caller) do
    if Macro.Env.has_var?(caller, {:scope, :beaver_dsl}),
      do: @variable,
      else: quote(do: Scope.new())
  end

  @doc "Evaluates `body` in another scope. Its variables outlive it, but the scope does not."
  @spec within(Macro.t(), Macro.t(), Macro.Env.t(), (Macro.t() -> Macro.t())) :: Macro.t()
  def within(inner, body, caller, afterwards \\ & &1) do
    outer = Macro.unique_var(:outer, __MODULE__)
    result = Macro.unique_var(:result, __MODULE__)

    quote do
      unquote(outer) = unquote(scope(caller))
      unquote(@variable) = unquote(inner)
      unquote(result) = unquote(body)
      unquote(@variable) = unquote(afterwards.(outer))
      unquote(result)
    end
  end

  @doc "`body` as a function of its scope."
  @spec closure(Macro.t()) :: Macro.t()
  def closure(body), do: quote(do: fn unquote(@variable) -> unquote(body) end)

  @doc "A `t:Scope.site/0`."
  @spec site(Macro.Env.t()) :: Macro.t()
  def site(caller) do
    file = Path.relative_to_cwd(caller.file)
    <<key::56, _::binary>> = :erlang.md5("#{file}:#{caller.line}")
    Macro.escape({key, file, caller.line})
  end

  @doc "Separates `do:` from the options, for both `form opts do end` and `form opts, do: x`."
  @spec split_body!(Macro.t(), Macro.t(), String.t()) :: {Macro.t(), Macro.t()}
  def split_body!(options, block, form) do
    case Keyword.keyword?(block) && Keyword.split(block, [:do]) do
      {[do: body], []} -> {body, options}
      {[do: body], inline} when options == [] -> {body, inline}
      _other -> raise ArgumentError, "#{form} needs a do block"
    end
  end

  @doc "The name of a block, and the pattern and type of each argument."
  @spec block_head!(Macro.t()) :: {atom(), [{Macro.t(), Macro.t()}]}
  def block_head!(nil), do: {nil, []}

  def block_head!({name, _, arguments}) when is_atom(name) and is_atom(arguments), do: {name, []}

  def block_head!({name, _, arguments}) when is_atom(name) do
    {name,
     Enum.map(arguments, fn
       {:>>>, _, [pattern, type]} -> {pattern, type}
       other -> refuse("a block argument is written `name >>> type`", other)
     end)}
  end

  def block_head!(other), do: refuse("a block is written `block name(a >>> type) do`", other)

  @doc "Gives `block`, and binds it to the variable of its name if there is none yet."
  @spec bind_block(atom(), Macro.t(), Macro.Env.t()) :: Macro.t()
  def bind_block(name, block, caller) do
    if name == nil or String.starts_with?("#{name}", "_") or
         Macro.Env.has_var?(caller, {name, nil}),
       do: quote(do: _ = unquote(block)),
       else: quote(do: unquote({name, [generated: true], nil}) = unquote(block))
  end

  @doc "Turns each `>>>` in `body` into a call of `build/2` or `replace/5`."
  @spec enable_operator(Macro.t()) :: Macro.t()
  def enable_operator(body) do
    quote do
      require unquote(__MODULE__)
      unquote(rewrite(body))
    end
  end

  # In the head of a block, `>>>` declares an argument.
  defp rewrite({:block, meta, [head, block]}), do: {:block, meta, [head, rewrite(block)]}

  defp rewrite({:>>>, meta, [call, results]}),
    do: {{:., meta, [__MODULE__, :build]}, meta, [rewrite(call), rewrite(results)]}

  # After a pipe its arguments are not where the next clause looks for them.
  defp rewrite({:|>, meta, [first, {{:., _, [_, :replace_op]} = function, at, arguments}]}),
    do: {:|>, meta, [rewrite(first), {rewrite(function), at, rewrite(arguments)}]}

  defp rewrite({{:., _, [module, :replace_op]}, meta, [rewriter, op, {:>>>, _, parts}]})
       when elem(module, 0) == :__aliases__,
       do: {{:., meta, [__MODULE__, :replace]}, meta, [module | rewrite([rewriter, op | parts])]}

  defp rewrite({form, meta, arguments}), do: {rewrite(form), meta, rewrite(arguments)}
  defp rewrite({left, right}), do: {rewrite(left), rewrite(right)}
  defp rewrite(list) when is_list(list), do: Enum.map(list, &rewrite/1)
  defp rewrite(leaf), do: leaf

  @doc "`call >>> results`."
  defmacro build(call, results), do: build(call, results, nil, __CALLER__)

  @doc "`module.replace_op(rewriter, op, call >>> results)`, which one native call can often do."
  defmacro replace(module, rewriter, op, call, results) do
    variables = for name <- [:rewriter, :op], do: Macro.unique_var(name, __MODULE__)
    replacing = if Macro.expand(module, __CALLER__) in @rewriters, do: List.to_tuple(variables)

    quote generated: true do
      {unquote_splicing(variables)} = {unquote(rewriter), unquote(op)}

      case unquote(build(call, results, replacing, __CALLER__)) do
        :zirium_replaced -> :ok
        built -> unquote(module).replace_op(unquote_splicing(variables), built)
      end
    end
  end

  defp build(call, results, replacing, caller) do
    {function, meta, arguments} = call!(call)
    {arguments, body} = pop_body(arguments)

    case body == [] && upstream(function, caller) do
      {name, target} ->
        quote do
          Scope.build(
            unquote(scope(caller)),
            unquote(String.to_atom(name)),
            unquote(arguments),
            unquote(results),
            unquote(site(caller)),
            unquote(target),
            unquote(replacing)
          )
        end

      _any_function ->
        {function, Keyword.delete(meta, :no_parens), [ssa(arguments, body, results, caller)]}
    end
  end

  # The op of an upstream dialect's function. Asking a user's module would make it a dependency.
  defp upstream({:., _, [{:__aliases__, _, _} = alias, function]}, caller) do
    module = Macro.expand(alias, caller)

    if String.starts_with?(inspect(module), "Beaver.MLIR.Dialect.") and
         Code.ensure_loaded?(module) and
         function_exported?(module, :__ops__, 0) do
      if name = module.__ops__()[function], do: {name, {module, function}}
    end
  end

  defp upstream(_function, _caller), do: nil

  @doc "An expression that gives the `Beaver.SSA` of one op. `body` lists its `do` block, if any."
  @spec ssa([Macro.t()], [Macro.t()], Macro.t(), Macro.Env.t()) :: Macro.t()
  def ssa(arguments, body, results, caller) do
    quote do
      Scope.ssa(
        unquote(scope(caller)),
        unquote(arguments),
        unquote(results),
        unquote(body |> Enum.map(&closure/1) |> List.first()),
        unquote(site(caller))
      )
    end
  end

  defp call!({:|>, _, [first, call]}), do: call!(Macro.pipe(first, call, 0))
  defp call!({{:., _, _}, _, arguments} = call) when is_list(arguments), do: call

  defp call!({name, _, arguments} = call) when is_atom(name) and is_list(arguments) do
    arity = length(arguments)

    if Macro.operator?(name, arity) or Macro.special_form?(name, arity),
      do: not_a_call(call),
      else: call
  end

  defp call!(other), do: not_a_call(other)

  @spec not_a_call(Macro.t()) :: no_return()
  defp not_a_call(code),
    do: refuse("the left of >>> must be a call, such as Arith.addi(a, b)", code)

  defp pop_body(arguments) do
    last = List.last(arguments)

    case Keyword.keyword?(last) && Keyword.split(last, [:do]) do
      {[do: body], []} -> {Enum.drop(arguments, -1), [body]}
      {[do: body], rest} -> {List.replace_at(arguments, -1, rest), [body]}
      _no_body -> {arguments, []}
    end
  end

  @spec refuse(String.t(), Macro.t()) :: no_return()
  defp refuse(rule, code), do: raise(ArgumentError, "#{rule}, got: #{Macro.to_string(code)}")
end
