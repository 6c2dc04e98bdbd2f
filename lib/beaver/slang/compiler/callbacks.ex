defmodule Beaver.Slang.Compiler.Callbacks do
  @moduledoc false
  # Checks the callbacks and interfaces of a declaration, as far as their source shows them.
  # Loading checks their values.

  alias Beaver.MLIR.ExternalInterface
  alias Beaver.Slang.Behaviour
  alias Beaver.Slang.Compiler.Mistake

  @spec interfaces!(Macro.Env.t(), Macro.t()) :: keyword()
  def interfaces!(env, interfaces) do
    for {key, given} <- Mistake.keyword!(env, interfaces, "interface", ExternalInterface.keys()) do
      case {ExternalInterface.methods(key), given} do
        {[only], _} -> check_one!(env, only, given, key)
        {methods, {:%{}, _, pairs}} -> members!(env, key, pairs, methods)
        {methods, pairs} when is_list(pairs) -> members!(env, key, pairs, methods)
        {_methods, _module} -> :ok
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

  defp members!(env, interface, pairs, methods) do
    names = Enum.map(methods, & &1.name)
    Mistake.keyword!(env, pairs, "#{inspect(interface)} callback", names)

    for %{name: name} = method <- methods do
      cond do
        Keyword.has_key?(pairs, name) ->
          check_one!(env, method, pairs[name], name)

        method.required ->
          Mistake.raise!(env, "#{inspect(interface)} requires the #{inspect(name)} callback")

        true ->
          :ok
      end
    end
  end

  defp check_one!(env, method, callback, key) do
    arity = arity(callback)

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
