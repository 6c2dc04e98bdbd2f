defmodule Beaver.Slang.Compiler.Cases do
  @moduledoc false
  # Checks and numbers the cases of a `defenum`.

  alias Beaver.Slang.Compiler.Mistake

  @spec new!(Macro.Env.t(), term(), boolean()) :: Beaver.Slang.Definition.cases()
  def new!(env, [_ | _] = given, bits?) do
    {cases, _next} =
      Enum.map_reduce(given, if(bits?, do: 1, else: 0), &number(env, &1, &2, bits?))

    cases = if bits? and not List.keymember?(cases, 0, 1), do: [{:none, 0} | cases], else: cases
    Mistake.unique!(env, Keyword.keys(cases), "case")
    Mistake.unique!(env, Keyword.values(cases), "value of a case")
    {cases, bits?}
  end

  def new!(env, other, _bits?),
    do:
      Mistake.raise!(env, "an enum's cases are a list that is not empty, got: #{inspect(other)}")

  defp number(env, name, next, bits?) when is_atom(name),
    do: number(env, {name, next}, next, bits?)

  defp number(env, {name, value}, next, bits?) when is_atom(name) and is_integer(value) do
    if name == nil or not (Atom.to_string(name) =~ ~r/\A[A-Za-z_][\w$.]*\z/),
      do: Mistake.raise!(env, "the case #{inspect(name)} cannot be written as a keyword")

    if value not in if(bits?, do: 0, else: -(2 ** 63))..(2 ** 63 - 1),
      do: Mistake.raise!(env, "the value #{value} of #{inspect(name)} is out of range")

    {{name, value}, if(bits?, do: bit_above(value, next), else: value + 1)}
  end

  defp number(env, other, _next, _bits?),
    do: Mistake.raise!(env, "a case is an atom, or one with an integer, got: #{inspect(other)}")

  defp bit_above(value, bit), do: if(bit > value, do: bit, else: bit_above(value, 2 * bit))
end
