defmodule Zirium.Runtime.Trace do
  @moduledoc false
  # Stack traces that show the user's callback, which the VM drops if it ended in a call, or if
  # the library's frames above it were many.

  import Kernel, except: [apply: 2]

  @doc "Applies a user's function, and makes sure that what it raises has its frame."
  @spec apply(function(), list()) :: term()
  def apply(function, arguments) do
    Kernel.apply(function, arguments)
  catch
    kind, reason -> :erlang.raise(kind, reason, with_frame(__STACKTRACE__, function))
  end

  @doc "A function of the same arity that calls this one through `apply/2`."
  @spec wrap(function()) :: function()
  for arity <- 1..6, arguments = Macro.generate_arguments(arity, __MODULE__) do
    def wrap(function) when is_function(function, unquote(arity)),
      do: fn unquote_splicing(arguments) -> apply(function, unquote(arguments)) end
  end

  defp with_frame(stacktrace, function) do
    [module, name, arity] = for key <- [:module, :name, :arity], do: info(function, key)
    above = Enum.take_while(stacktrace, &(elem(&1, 0) != __MODULE__))

    if module == :erl_eval or Enum.any?(above, &match?({^module, ^name, _, _}, &1)),
      do: above,
      else: above ++ [{module, name, arity, file(module)}]
  end

  defp info(function, key), do: elem(Function.info(function, key), 1)

  defp file(module) do
    source = Code.ensure_loaded?(module) && module.module_info(:compile)[:source]
    if source, do: [file: to_charlist(Path.relative_to_cwd(source))], else: []
  end
end
