defmodule Beaver.Slang.Compiler.Callbacks do
  @moduledoc false
  # Checks the callbacks and interfaces of a declaration, as far as their source shows them.
  # Loading checks their values.

  alias Beaver.MLIR.ExternalInterface
  alias Beaver.MLIR.ExternalInterface.Method
  alias Beaver.Slang.{Behaviour, Interface}
  alias Beaver.Slang.Compiler.Mistake

  @doc "Takes the user's own interfaces, and those of `table`."
  @spec interfaces!(Macro.Env.t(), Macro.t(), keyword([Method.t()])) :: keyword()
  def interfaces!(env, interfaces, table \\ ExternalInterface.table()) do
    interfaces =
      if is_list(interfaces), do: Enum.map(interfaces, &expand(&1, env)), else: interfaces

    for {key, given} <- Mistake.keyword!(env, interfaces, "interface") do
      case {with_named_parts(key, table[key]) || own_methods!(env, key, table), given} do
        {methods, {:%{}, _, pairs}} ->
          members!(env, key, pairs, methods)

        {[%{name: :memory_effects} = only], _} ->
          check_one!(env, only, given, key)

        {methods, [{name, _} | _]} when is_atom(name) ->
          members!(env, key, given, methods)

        {[_, _ | _] = methods, []} ->
          members!(env, key, [], methods)

        {[only], _} ->
          check_one!(env, only, given, key)

        {[first | _] = methods, _} ->
          if alone?(first, given), do: members!(env, key, [{first.name, given}], methods)
      end
    end

    interfaces
  end

  @spec check!(Macro.Env.t(), keyword()) :: keyword()
  def check!(env, callbacks) do
    methods = Keyword.values(Behaviour.methods())

    for {key, value} <- callbacks, callback <- alternatives(key, value) do
      check_one!(env, Enum.find(methods, &(&1.name == key)), callback, key)
    end

    callbacks
  end

  defp expand({{:__aliases__, _, _} = key, given}, env), do: {Macro.expand(key, env), given}
  defp expand(other, _env), do: other

  defp with_named_parts(:result_types, [infer | rest]), do: [%{infer | arities: [1, 2]} | rest]
  defp with_named_parts(_interface, methods), do: methods

  defp own_methods!(env, key, table) do
    choices = Enum.map(table, &inspect(elem(&1, 0))) ++ ["a module from definterface"]
    Interface.methods(key) || Mistake.unknown!(env, "interface", inspect(key), choices)
  end

  # Whether it is surely the first method's, and not a module.
  defp alone?(first, given),
    do: is_integer(arity(given)) or (arity(given) == :none and first.declare != nil)

  defp members!(env, interface, pairs, methods) do
    names = Enum.map(methods, & &1.name)
    Mistake.keyword!(env, pairs, "#{inspect(interface)} callback", names)

    for %{name: name} = method <- methods do
      cond do
        Keyword.has_key?(pairs, name) ->
          check_one!(env, method, pairs[name], name)

        method.required ->
          Mistake.raise!(
            env,
            "#{inspect(interface)} requires the #{inspect(name)} #{if method.arities == [], do: "declaration", else: "callback"}"
          )

        true ->
          :ok
      end
    end
  end

  defp check_one!(env, method, callback, key) do
    arity = arity(callback)

    if method.arities == [] and is_integer(arity) do
      Mistake.raise!(env, "#{inspect(key)} is a declaration, and cannot be a function")
    end

    if arity not in [:unknown | method.arities] and not (arity == :none and method.declare != nil) do
      Mistake.raise!(
        env,
        "#{inspect(key)} must be a function of arity #{Enum.join(method.arities, " or ")}, " <>
          "got: #{Macro.to_string(callback)}"
      )
    end
  end

  defp alternatives(:canonicalize, patterns) when is_list(patterns),
    do: for(pattern <- patterns, do: with({:pdl, emit} <- pattern, do: emit))

  defp alternatives(_key, callback), do: [callback]

  defp arity({:&, _, [{:/, _, [_, arity]}]}) when is_integer(arity), do: arity
  defp arity({:fn, _, [{:->, _, [[{:when, _, head}], _]} | _]}), do: length(head) - 1
  defp arity({:fn, _, [{:->, _, [head, _]} | _]}), do: length(head)
  defp arity({_, _, _}), do: :unknown

  defp arity(literal),
    do: if(is_atom(literal) and inspect(literal) =~ ~r/^[A-Z]/, do: :unknown, else: :none)
end
