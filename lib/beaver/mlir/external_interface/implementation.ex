defmodule Beaver.MLIR.ExternalInterface.Implementation do
  @moduledoc false
  # The functions and data that answer one interface's methods, and their way into a context.

  require Logger

  alias Beaver.MLIR
  alias Beaver.MLIR.ExternalInterface.Method
  alias Beaver.Options
  alias Zirium.Runtime.{Bridge, Host, Sealed, Trace}

  @enforce_keys [:interface, :label, :answers]
  defstruct @enforce_keys

  @typedoc "`label` names its callbacks in errors."
  @type t :: %__MODULE__{
          interface: atom(),
          label: String.t(),
          answers: [{Method.t(), {:callback | :data, term()}}]
        }

  @type owner ::
          {:op | :dialect, String.t()} | {:type | :attribute, dialect :: String.t(), String.t()}

  @doc """
  Checks what a user gave: a module, or a keyword list or map by method, or else the function or
  the data for the first method.
  """
  @spec new!(atom(), String.t(), [Method.t()], term()) :: t()
  def new!(interface, label, methods, given) do
    by_name = by_name(given, methods)

    for %Method{required: true} = method <- methods, by_name[method.name] == nil do
      raise ArgumentError,
            "the #{inspect(method.name)} callback is required (#{method.function || method.name}/" <>
              "#{hd(method.arities)} in a module), got: #{inspect(given)}"
    end

    answers = for method <- methods, by_name[method.name] != nil, do: answer(method, by_name)
    %__MODULE__{interface: interface, label: label, answers: answers}
  end

  @doc """
  Starts a host with `start`, unless data gives every answer. Gives it, and what the natives take.
  """
  @spec host(
          [{owner(), t()}],
          MLIR.Context.t(),
          non_neg_integer(),
          (Bridge.handler() -> Host.t())
        ) ::
          {Host.t() | nil, [tuple()]}
  def host(owned, ctx, timeout, start) do
    {described, {_count, callbacks}} =
      Enum.map_reduce(owned, {0, []}, fn {owner, %__MODULE__{label: label} = it}, known ->
        {answers, known} = Enum.map_reduce(it.answers, known, &describe(&1, &2, label, ctx))
        {{owner, it.interface, label, answers}, known}
      end)

    table = callbacks |> Enum.reverse() |> List.to_tuple()
    host = if callbacks != [], do: start.(&run(elem(table, &1), &2, timeout))

    bind = fn
      {name, :callback, key} -> {name, :callback, Host.callback(host, key, timeout)}
      data -> data
    end

    {host, for(it <- described, do: put_elem(it, 3, Enum.map(elem(it, 3), bind)))}
  end

  defp by_name(given, [first | _] = methods) do
    absent = Enum.map(methods, &{&1.name, nil})

    cond do
      is_function(given) -> [{first.name, given}]
      first.declare && data?(given, first.name) -> [{first.name, given}]
      is_atom(given) -> exports(given, methods)
      is_map(given) -> Options.validate!(Map.to_list(given), absent, "interface")
      true -> Options.validate!(given, absent, "interface")
    end
  end

  defp data?([{key, _} | _], name), do: key != name

  defp data?(atom, _name) when is_atom(atom),
    do: Macro.classify_atom(atom) == :identifier and not Code.ensure_loaded?(atom)

  defp data?(given, _name), do: not is_map(given)

  defp exports(module, methods) do
    for method <- methods,
        arity <- method.arities,
        function = method.function || method.name,
        Code.ensure_loaded?(module) and function_exported?(module, function, arity),
        do: {method.name, Function.capture(module, function, arity)}
  end

  defp answer(%Method{name: name} = method, by_name) do
    if method.declare && not is_function(by_name[name]),
      do: {method, {:data, by_name[name]}},
      else: {method, {:callback, Method.function!(by_name[name], name, method.arities)}}
  end

  defp describe({method, {:data, data}}, known, _label, ctx),
    do: {{method.name, :data, method.declare.(data, ctx)}, known}

  defp describe({method, {:callback, function}}, {key, callbacks}, label, ctx) do
    callback = {label, method.call, Sealed.seal(function, ctx)}
    {{method.name, :callback, key}, {key + 1, [callback | callbacks]}}
  end

  defp run({label, call, sealed}, arguments, timeout) do
    function = Trace.wrap(Sealed.open(sealed, elem(arguments, 0)))

    if call,
      do: call.(function, arguments, timeout),
      else: apply(function, Tuple.to_list(arguments))
  catch
    kind, reason ->
      Logger.error("#{label} callback raised: " <> Exception.format(kind, reason, __STACKTRACE__))
      banner = Exception.format_banner(kind, reason, __STACKTRACE__)
      Bridge.failed(nil, "#{label} callback raised: #{banner}")
  end
end
