defmodule Zirium.Runtime.Hook do
  @moduledoc false
  # Elixir functions that stay attached to a context, such as an op's verifier or an interface.
  # Each hook has a process of its own, so one that hangs holds up no other.

  require Logger

  alias Zirium.Runtime.{Bridge, Host}

  @enforce_keys [:kind, :label, :functions]
  defstruct @enforce_keys

  @typedoc "Gets a call's arguments and, if it takes two, the hook's timeout."
  @type method :: (term() -> term()) | (term(), non_neg_integer() -> term())

  @type t :: %__MODULE__{kind: atom(), label: String.t(), functions: [method()]}

  @doc "`kind` tells native code where the functions go, and `label` names them in errors."
  @spec new(atom(), String.t(), [method()]) :: t()
  def new(kind, label, functions), do: %__MODULE__{kind: kind, label: label, functions: functions}

  @doc "Gives the hook's host, and what a native function takes as a `Hook`."
  @spec start(t(), non_neg_integer()) :: {Host.t(), {atom(), [Host.callback()]}}
  def start(%__MODULE__{kind: kind, label: label, functions: functions}, timeout) do
    table = List.to_tuple(functions)
    host = Host.start(&run(label, elem(table, &1), &2, timeout), reentrant: false)
    {host, {kind, for(key <- 0..(length(functions) - 1), do: Host.callback(host, key, timeout))}}
  end

  @spec function!(term(), atom(), [arity()]) :: function()
  def function!(function, name, arities) do
    if not Enum.any?(arities, &is_function(function, &1)) do
      raise ArgumentError,
            "#{inspect(name)} must be a function of arity #{Enum.join(arities, " or ")}, " <>
              "got: #{inspect(function)}"
    end

    function
  end

  @spec bad_return!(term(), String.t()) :: no_return()
  def bad_return!(returned, expected),
    do: raise(ArgumentError, "expected it to return #{expected}, got: #{inspect(returned)}")

  defp run(label, function, arguments, timeout) do
    if is_function(function, 2), do: function.(arguments, timeout), else: function.(arguments)
  catch
    kind, reason ->
      Logger.error("#{label} callback raised: " <> Exception.format(kind, reason, __STACKTRACE__))
      banner = Exception.format_banner(kind, reason, __STACKTRACE__)
      Bridge.failed(nil, "#{label} callback raised: #{banner}")
  end
end
