defmodule Beaver.Slang.Compiler.Names do
  @moduledoc false
  # The naming rules of a declaration's parameters, operands, results, attributes and regions.

  alias Beaver.Slang.Compiler.Mistake

  @counts [:single, :optional, :variadic]

  @doc "Returns the name as a string, if IRDL accepts it."
  @spec check!(Macro.Env.t(), term(), String.t()) :: String.t()
  def check!(env, name, what) do
    text = if is_atom(name) and name != nil, do: Atom.to_string(name), else: name

    if is_binary(text) and valid?(text) do
      text
    else
      Mistake.raise!(
        env,
        "invalid #{what} name #{inspect(name)}: a name starts with a lowercase letter and " <>
          "goes on with lowercase letters, digits and single underscores"
      )
    end
  end

  @doc "Checks the `:name` option: what follows the dialect's name in the IR."
  @spec mnemonic!(Macro.Env.t(), term(), atom()) :: String.t()
  def mnemonic!(env, name, kind) do
    # MLIR reads an op's name whole, with its dialect, so that may start with a digit.
    if not (is_binary(name) and name =~ ~r/\A\w[\w$-]*(\.[\w$-]+)*\z/ and
              (kind == :op or not (name =~ ~r/\A\d/))) do
      Mistake.raise!(
        env,
        "invalid #{kind} name #{inspect(name)}: :name is a string that starts with a letter or " <>
          "an underscore, and goes on with those, digits, dashes, dollars and single dots"
      )
    end

    name
  end

  @spec valid?(String.t()) :: boolean()
  def valid?(text), do: text =~ ~r/\A[a-z](_?[a-z0-9])*_?\z/

  @doc "Names each expression after its outermost variable, or else after its position."
  @spec infer(Macro.Env.t(), [Macro.t()], String.t()) :: [String.t()]
  def infer(env, expressions, prefix) do
    for {expression, position} <- Enum.with_index(expressions, 1) do
      case variable(expression) do
        nil -> "#{prefix}_#{position}"
        name -> check!(env, name, "variable")
      end
    end
  end

  @doc "Checks the value of an option such as `:operand_names`."
  @spec explicit!(Macro.Env.t(), atom(), term(), non_neg_integer()) :: [String.t()]
  def explicit!(env, option, names, count) do
    if not (is_list(names) and length(names) == count) do
      Mistake.raise!(env, "#{inspect(option)} must list #{count} names, got: #{inspect(names)}")
    end

    names = Enum.map(names, &check!(env, &1, String.replace(to_string(option), "_names", "")))
    Mistake.unique!(env, names, "name in #{inspect(option)}:")
    names
  end

  @doc "Numbers the repeats of a name, counting across all the groups in order."
  @spec number_repeats([[String.t()]]) :: [[String.t()]]
  def number_repeats(groups) do
    {groups, _taken} =
      Enum.map_reduce(groups, %{}, fn names, taken -> Enum.map_reduce(names, taken, &claim/2) end)

    groups
  end

  # `taken` has each name with the number to try for its next repeat.
  defp claim(name, taken) when not is_map_key(taken, name), do: {name, Map.put(taken, name, 2)}

  defp claim(name, taken) do
    numbered = "#{String.trim_trailing(name, "_")}_#{taken[name]}"
    taken = Map.update!(taken, name, &(&1 + 1))
    claim(if(is_map_key(taken, numbered), do: name, else: numbered), taken)
  end

  defp variable({:=, _, [left, right]}), do: variable(left) || variable(right)
  defp variable({count, inner}) when count in @counts, do: variable(inner)
  defp variable({count, _, [inner | _]}) when count in @counts, do: variable(inner)

  defp variable({name, _, context}) when is_atom(name) and is_atom(context),
    do: if(not String.starts_with?(Atom.to_string(name), "_"), do: name)

  defp variable(_expression), do: nil
end
