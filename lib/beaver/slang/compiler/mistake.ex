defmodule Beaver.Slang.Compiler.Mistake do
  @moduledoc false
  # Compile errors that point at the declaring line.

  @spec raise!(Macro.Env.t(), String.t()) :: no_return()
  def raise!(env, message) do
    message = "#{Path.relative_to_cwd(env.file)}:#{env.line}: #{message}"
    reraise ArgumentError, [message: message], Macro.Env.stacktrace(env)
  end

  @spec unknown!(Macro.Env.t(), String.t(), String.t(), [String.t()]) :: no_return()
  def unknown!(env, what, given, []),
    do: raise!(env, "unknown #{what} #{given}; there are none to choose from")

  def unknown!(env, what, given, choices),
    do: raise!(env, "unknown #{what} #{given}; the choices are: #{Enum.join(choices, ", ")}")

  @doc "Returns a literal keyword list whose keys are unique and among `keys`."
  @spec keyword!(Macro.Env.t(), Macro.t(), String.t(), [atom()]) :: keyword()
  def keyword!(env, list, what, keys) do
    given = env |> keyword!(list, what) |> Keyword.keys()

    for key <- given, key not in keys do
      unknown!(env, what, inspect(key), Enum.map(keys, &inspect/1))
    end

    list
  end

  @doc "Returns a literal keyword list whose keys are unique."
  @spec keyword!(Macro.Env.t(), Macro.t(), String.t()) :: keyword()
  def keyword!(env, list, what) do
    if not Keyword.keyword?(list) do
      raise!(env, "expected a keyword list of #{what}s, got: #{Macro.to_string(list)}")
    end

    unique!(env, Keyword.keys(list), what)
    list
  end

  @doc "An option that is false unless it is given."
  @spec boolean!(Macro.Env.t(), keyword(), atom()) :: boolean()
  def boolean!(env, options, key) do
    with other when not is_boolean(other) <- Keyword.get(options, key, false),
         do: raise!(env, "#{inspect(key)} is true or false, got: #{Macro.to_string(other)}")
  end

  @spec unique!(Macro.Env.t(), [term()], String.t()) :: :ok
  def unique!(env, items, what) do
    case items -- Enum.uniq(items) do
      [] -> :ok
      [item | _] -> raise!(env, "duplicate #{what} #{inspect(item)}: each must be unique")
    end
  end
end
