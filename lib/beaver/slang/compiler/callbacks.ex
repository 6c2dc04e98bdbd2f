defmodule Beaver.Slang.Compiler.Callbacks do
  @moduledoc false
  # Checks the callbacks and interfaces of a declaration, as far as their source shows them.
  # Loading checks their values.

  alias Beaver.Slang.Compiler.Mistake

  @interfaces ~w(memory_effects conditionally_speculatable transform_op pattern_descriptor)a

  @members %{
    transform_op: [:apply, :allows_repeated_handle_operands],
    pattern_descriptor: [:populate_patterns, :populate_patterns_with_state]
  }

  @arities %{
    memory_effects: [1, 2],
    conditionally_speculatable: [1],
    apply: [4],
    allows_repeated_handle_operands: [1],
    populate_patterns: [2],
    populate_patterns_with_state: [3],
    verify: [1],
    fold: [2],
    canonicalize: [2],
    materialize_constant: [3]
  }

  @spec interfaces!(Macro.Env.t(), Macro.t()) :: keyword()
  def interfaces!(env, interfaces) do
    for {key, implementation} <- Mistake.keyword!(env, interfaces, "interface", @interfaces) do
      case {@members[key], implementation} do
        {nil, _} -> check!(env, [{key, implementation}])
        {members, {:%{}, _, pairs}} -> members!(env, key, pairs, members)
        {members, pairs} when is_list(pairs) -> members!(env, key, pairs, members)
        {_members, _module} -> :ok
      end
    end

    interfaces
  end

  @spec check!(Macro.Env.t(), keyword()) :: keyword()
  def check!(env, callbacks) do
    for {key, value} <- callbacks, callback <- alternatives(key, value) do
      arities = Map.fetch!(@arities, key)

      if arity(callback) not in [:unknown | arities] do
        Mistake.raise!(
          env,
          "#{inspect(key)} must be a function of arity #{Enum.join(arities, " or ")}, " <>
            "got: #{Macro.to_string(callback)}"
        )
      end
    end

    callbacks
  end

  defp members!(env, interface, pairs, [required | _] = members) do
    check!(env, Mistake.keyword!(env, pairs, "#{inspect(interface)} callback", members))

    if not Keyword.has_key?(pairs, required) do
      Mistake.raise!(env, "#{inspect(interface)} requires the #{inspect(required)} callback")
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
