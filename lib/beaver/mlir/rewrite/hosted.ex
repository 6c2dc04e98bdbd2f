defmodule Beaver.MLIR.Rewrite.Hosted do
  @moduledoc false
  # Rewrite patterns that live in a host process, each with its state.

  require Logger

  alias Beaver.Options
  alias Beaver.MLIR.RewritePattern
  alias Zirium.Runtime.{Bridge, Host, Trace}

  @typedoc "The host, and what the driver must know of a pattern there."
  @type entry :: {:hosted, Host.t(), map()}

  @doc "Starts a host for patterns alone."
  @spec start() :: Host.t()
  def start, do: Host.start(&call/2, on_release: &destruct_all/0)

  @doc "Constructs a pattern's state, and moves both into `host` under a key from `first_key` up."
  @spec install(Host.t(), RewritePattern.t(), non_neg_integer()) :: entry()
  def install(host, %RewritePattern{} = pattern, first_key \\ 0) do
    construct = fn -> Trace.apply(pattern.construct, [pattern.init_state]) end
    # In a callback the context is lent to this process, and the host could not use it.
    construct = if Bridge.serving?(), do: constant(construct.()), else: construct

    key =
      run!(host, pattern, fn ->
        keys = Process.get(__MODULE__, [])
        key = first_key + 2 * length(keys)
        Process.put({__MODULE__, key}, {pattern, construct.()})
        Process.put(__MODULE__, [key | keys])
        key
      end)

    known = Map.take(pattern, [:name, :root, :benefit, :timeout])
    {:hosted, host, Map.merge(known, %{key: key, destruct_limit: limit(pattern, :destruct)})}
  end

  # A short timeout is for the user's functions, and must not fail a step that has none.
  defp limit(pattern, step) do
    if Map.fetch!(pattern, step) != (&Function.identity/1),
      do: pattern.timeout || Options.default_timeout()
  end

  defp constant(value), do: fn -> value end

  @doc """
  The pattern as native code reads it. A `:quiet` one leaves its exceptions to the driver, and is
  called under the key after its own.
  """
  @spec native(entry(), non_neg_integer(), :logged | :quiet) :: tuple()
  def native({:hosted, host, pattern}, timeout, manner) do
    key = if manner == :quiet, do: pattern.key + 1, else: pattern.key

    {pattern.name, pattern.root, pattern.benefit,
     Host.callback(host, key, pattern.timeout || timeout)}
  end

  @doc "Destructs the host's patterns, which are among `entries`, and returns when that is done."
  @spec release(Host.t(), [tuple()]) :: :ok
  def release(host, entries) do
    limits = for {:hosted, _host, %{destruct_limit: limit}} <- entries, limit, do: limit
    timeout = if limits == [], do: Options.default_timeout(), else: Enum.sum(limits)

    with {:error, :timeout} <- Host.run(host, &destruct_all/0, timeout) do
      Logger.error("a pattern's destruct did not return within #{timeout} ms")
    end

    :ok
  end

  @spec call(non_neg_integer(), {struct(), struct()}) :: term()
  def call(key, {op, rewriter}) do
    if Process.get({__MODULE__, key}) do
      logging(key, op, rewriter)
    else
      rewrite(key - 1, op, rewriter)
    end
  end

  @spec destruct_all() :: :ok
  def destruct_all do
    for key <- Enum.reverse(Process.delete(__MODULE__) || []) do
      {pattern, state} = Process.delete({__MODULE__, key})

      try do
        Trace.apply(pattern.destruct, [state])
      catch
        kind, reason -> log(pattern.name, kind, reason, __STACKTRACE__)
      end
    end

    :ok
  end

  @spec log(String.t(), atom(), term(), Exception.stacktrace()) :: :ok
  def log(name, kind, reason, stacktrace),
    do: Logger.error("pattern #{name} failed: " <> Exception.format(kind, reason, stacktrace))

  defp logging(key, op, rewriter) do
    rewrite(key, op, rewriter)
  catch
    kind, reason ->
      log(elem(Process.get({__MODULE__, key}), 0).name, kind, reason, __STACKTRACE__)
      false
  end

  defp rewrite(key, op, rewriter) do
    {pattern, state} = Process.get({__MODULE__, key})

    case Trace.apply(pattern.match_and_rewrite, [pattern, op, rewriter, state]) do
      {tag, state} when tag in [:ok, :error] ->
        Process.put({__MODULE__, key}, {pattern, state})
        tag == :ok

      other ->
        raise ArgumentError,
              "match_and_rewrite must return {:ok, state} or {:error, state}, " <>
                "got: #{inspect(other)}"
    end
  end

  defp run!(host, pattern, fun) do
    case Host.run(host, fun, limit(pattern, :construct) || Options.default_timeout()) do
      {:ok, result} ->
        result

      {:exception, kind, reason, stacktrace} ->
        :erlang.raise(kind, reason, stacktrace)

      {:error, :timeout} ->
        Host.stop(host)
        raise "constructing pattern #{pattern.name} timed out"

      {:error, :noproc} ->
        raise "the process that runs pattern #{pattern.name} is not alive"
    end
  end
end
