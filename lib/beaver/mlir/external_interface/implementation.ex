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

  @typedoc "A method's `call`, and the user's function."
  @type follower :: {(function(), tuple(), non_neg_integer() -> term()), function()}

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
      raise ArgumentError, "#{missing(method)}, got: #{inspect(given)}"
    end

    answers = for method <- methods, by_name[method.name] != nil, do: answer(method, by_name)
    %__MODULE__{interface: interface, label: label, answers: answers}
  end

  @doc "Adds callbacks that the last one may name in its answer, with `Host.follower/2`."
  @spec follow(t(), [follower()]) :: t()
  def follow(%__MODULE__{answers: answers} = it, followers) do
    more =
      for {call, function} <- followers,
          do: {%Method{name: nil, call: call}, {:callback, function}}

    %{it | answers: answers ++ more}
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
      Enum.map_reduce(owned, {0, []}, fn {owner, %__MODULE__{} = it}, known ->
        {answers, known} = Enum.map_reduce(it.answers, known, &describe(&1, &2, it, owner, ctx))
        {{owner, it.interface, it.label, Enum.filter(answers, &elem(&1, 0))}, known}
      end)

    table = callbacks |> Enum.reverse() |> List.to_tuple()
    host = if callbacks != [], do: start.(&run(elem(table, &1), &2, timeout))

    bind = fn
      {name, :callback, key} -> {name, :callback, Host.callback(host, key, timeout)}
      data -> data
    end

    {host, for(it <- described, do: put_elem(it, 3, Enum.map(elem(it, 3), bind)))}
  end

  defp missing(%Method{arities: []} = method),
    do: "the #{inspect(method.name)} declaration is required"

  defp missing(method) do
    "the #{inspect(method.name)} callback is required (#{method.function || method.name}/" <>
      "#{hd(method.arities)} in a module)"
  end

  defp by_name(given, [first | _] = methods) do
    absent = Enum.map(methods, &{&1.name, nil})

    cond do
      is_function(given) -> [{first.name, given}]
      first.declare && data?(given, methods) -> [{first.name, given}]
      is_atom(given) -> exports(given, methods)
      is_map(given) -> Options.validate!(Map.to_list(given), absent, "interface")
      true -> Options.validate!(given, absent, "interface")
    end
  end

  defp data?([{key, _} | _], [only]), do: key != only.name
  defp data?(list, [_, _ | _]) when is_list(list), do: not Keyword.keyword?(list)

  # A part may be called as an Erlang module is.
  defp data?(atom, methods) when is_atom(atom),
    do: Macro.classify_atom(atom) != :alias and exports(atom, methods) == []

  defp data?(given, _methods), do: is_struct(given) or not is_map(given)

  defp exports(module, methods) do
    for method <- methods,
        arity <- method.arities,
        function = method.function || method.name,
        Code.ensure_loaded?(module) and function_exported?(module, function, arity),
        do: {method.name, Function.capture(module, function, arity)}
  end

  defp answer(%Method{name: name} = method, by_name) do
    if method.declare && not callback?(by_name[name], method),
      do: {method, {:data, by_name[name]}},
      else: {method, {:callback, Method.function!(by_name[name], name, method.arities)}}
  end

  # A deferred type is a function too.
  defp callback?(given, %Method{arities: arities}),
    do: is_function(given) and arities != [] and (1 in arities or not is_function(given, 1))

  defp describe({method, {:data, data}}, known, it, owner, ctx) do
    {{method.name, :data, method.declare.(data, %{ctx: ctx, op: name(owner)})}, known}
  rescue
    error in ArgumentError ->
      place = "#{inspect(method.name)} of #{inspect(it.interface)} on '#{name(owner)}'"
      reraise ArgumentError, [message: "invalid #{place}: #{error.message}"], __STACKTRACE__
  end

  defp describe({method, {:callback, function}}, {key, callbacks}, %{label: label}, _owner, ctx) do
    callback = {label, method.call, Sealed.seal(function, ctx)}
    {{method.name, :callback, key}, {key + 1, [callback | callbacks]}}
  end

  defp name({_kind, name}), do: name
  defp name({_kind, dialect, name}), do: "#{dialect}.#{name}"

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
