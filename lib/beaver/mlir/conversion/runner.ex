defmodule Beaver.MLIR.Conversion.Runner do
  @moduledoc false
  # Runs one conversion, described as plain data, for plans and for the low-level API alike.
  #
  # The native target, converters and patterns exist only inside the job, which frees them in
  # that order reversed, whatever becomes of the caller.

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.Conversion.{Callbacks, Error, Settings}
  alias Beaver.MLIR.Rewrite.{Hosted, PDL}
  alias Zirium.Runtime.{Host, Native}

  # The default heap would be collected after every pattern.
  @heap_words 32_768

  defstruct [:settings, rules: [], converters: [], patterns: []]

  @typedoc "A name, the root op, a benefit, and an index into the converters."
  @type head :: {String.t(), String.t(), non_neg_integer(), non_neg_integer() | nil}

  @type rule ::
          {:op | :dialect | :unknown, String.t(), :legal | :illegal | :dynamic | :recursive,
           Callbacks.t() | nil}

  @type pattern ::
          {:convert, head(), boolean(), Callbacks.t()}
          | {:rename, head(), String.t(), [{String.t(), String.t() | nil}],
             [{String.t(), term()}]}
          | {:structural, non_neg_integer(), :func | :cf | :scf}
          | {:llvm, non_neg_integer(), [String.t()]}
          | {:declared, non_neg_integer(), PDL.entry()}
          | {:rewrite, MLIR.RewritePattern.t()}
          | Hosted.entry()
          | PDL.entry()

  @type t :: %__MODULE__{
          settings: Settings.t(),
          rules: [rule()],
          converters: [[Callbacks.t()]],
          patterns: [pattern()]
        }

  @type outcome :: %{result: MLIR.Conversion.result(), fates: [map()], report: [map()]}

  @doc """
  Options: `:host` (`:process` or `:caller`), `:report` and `:analysis`.
  """
  @spec run(t(), MLIR.ir(), keyword()) :: outcome()
  def run(%__MODULE__{} = conversion, ir, opts) do
    ctx = MLIR.context(ir)
    {_described, callbacks} = map_reduce_callbacks(conversion, [], &{&1, [&1 | &2]})
    table = callbacks |> Enum.reverse() |> List.to_tuple()

    timeout = conversion.settings.timeout || Options.default_timeout()
    patterns = Enum.map(conversion.patterns, &inherit_timeout(&1, timeout))

    with_host(opts[:host], table, patterns, fn host, patterns ->
      bind = &{Host.callback(host, &2, &1.timeout || timeout), &2 + 1}
      {bound, _count} = map_reduce_callbacks(%{conversion | patterns: patterns}, 0, bind)
      patterns = Enum.map(bound.patterns, &native_pattern(&1, ctx, timeout))
      settings = native_settings(conversion.settings, opts)

      ir
      |> Native.conversion_run(settings, bound.rules, bound.converters, patterns)
      |> outcome(ir, conversion.settings.mode)
    end)
  end

  defp inherit_timeout({:rewrite, pattern}, timeout),
    do: {:rewrite, %{pattern | timeout: pattern.timeout || timeout}}

  defp inherit_timeout(other, _timeout), do: other

  defp with_host(:caller, table, patterns, fun) do
    Host.with_caller(&Callbacks.call(elem(table, &1), &2), &fun.(&1, patterns))
  end

  # A plan's rewrite patterns live in its process too, under keys past those of the table.
  defp with_host(:process, table, patterns, fun) do
    handler = fn
      key, arguments when key < tuple_size(table) -> Callbacks.call(elem(table, key), arguments)
      key, arguments -> Hosted.call(key, arguments)
    end

    host =
      Host.start(handler,
        owner: self(),
        heap_words: @heap_words,
        on_release: &Hosted.destruct_all/0
      )

    hosted? = Enum.any?(patterns, &match?({:rewrite, _}, &1))

    try do
      installed = install_all(patterns, host, tuple_size(table))
      outcome = fun.(host, installed)
      if hosted? and not timed_out?(outcome), do: Hosted.release(host, installed)
      outcome
    after
      Host.stop(host)
    end
  end

  # If one cannot be constructed, those before it are destructed.
  defp install_all(patterns, host, first_key) do
    patterns
    |> Enum.reduce([], fn pattern, installed ->
      try do
        [install(pattern, host, first_key) | installed]
      catch
        kind, reason ->
          Hosted.release(host, installed)
          :erlang.raise(kind, reason, __STACKTRACE__)
      end
    end)
    |> Enum.reverse()
  end

  defp install({:rewrite, pattern}, host, first_key), do: Hosted.install(host, pattern, first_key)
  defp install(other, _host, _first_key), do: other

  defp timed_out?(%{result: result}) do
    match?({:error, %Error{callback_failure: {:error, :timeout}}}, result)
  end

  defp map_reduce_callbacks(conversion, acc, fun) do
    {rules, acc} =
      Enum.map_reduce(conversion.rules, acc, fn
        {_, _, _, nil} = rule, acc -> {rule, acc}
        rule, acc -> update_last(rule, acc, fun)
      end)

    {converters, acc} =
      Enum.map_reduce(conversion.converters, acc, fn callbacks, acc ->
        Enum.map_reduce(callbacks, acc, &update_last({role(&1), &1}, &2, fun))
      end)

    {patterns, acc} =
      Enum.map_reduce(conversion.patterns, acc, fn
        {:convert, _, _, _} = pattern, acc -> update_last(pattern, acc, fun)
        pattern, acc -> {pattern, acc}
      end)

    {%{conversion | rules: rules, converters: converters, patterns: patterns}, acc}
  end

  defp update_last(tuple, acc, fun) do
    index = tuple_size(tuple) - 1
    {updated, acc} = fun.(elem(tuple, index), acc)
    {put_elem(tuple, index, updated), acc}
  end

  defp role(%{kind: :one_to_n}), do: :conversion
  defp role(%{kind: kind}), do: kind

  defp native_pattern({:hosted, _, _} = hosted, _ctx, timeout) do
    {:rewrite, Hosted.native(hosted, timeout, :quiet)}
  end

  defp native_pattern({:pdl, _} = pdl, ctx, timeout),
    do: {:rewrite, PDL.native(pdl, ctx, timeout, :quiet)}

  defp native_pattern({:declared, converter, pdl}, ctx, timeout),
    do: {:declared, converter, PDL.native(pdl, ctx, timeout, :quiet)}

  defp native_pattern({:rename, head, to, renamed, added}, ctx, _timeout) do
    added = for {name, value} <- added, do: {name, Beaver.Changeset.Builder.attribute(value, ctx)}
    {:rename, head, to, renamed, added}
  end

  defp native_pattern(pattern, _ctx, _timeout), do: pattern

  defp native_settings(settings, opts) do
    %{
      full: settings.mode == :full,
      rollback: settings.rollback,
      build_materializations: settings.build_materializations != false,
      folding_mode: settings.folding_mode || :before_patterns,
      verify: settings.verify,
      time_limit: Options.time_limit!(settings.time_limit),
      report: Keyword.get(opts, :report, false),
      analysis: Keyword.get(opts, :analysis, false),
      trace: MLIR.PatternTrace.capturing?()
    }
  end

  defp outcome({status, diagnostics, failure, fates, stats, trials}, ir, mode) do
    MLIR.PatternTrace.record(trials)
    fates = Enum.map(fates, &fate/1)

    error = %Error{
      mode: mode,
      reason: status,
      diagnostics: diagnostics,
      callback_failure: failure,
      illegal_ops:
        for(%{verdict: :illegal} = op <- fates, do: Map.take(op, [:name, :location, :tried]))
    }

    result = if status == :ok, do: {:ok, ir, diagnostics}, else: {:error, error}
    %{result: result, fates: fates, report: Enum.map(stats, &line/1)}
  end

  defp fate({name, location, verdict, pattern, tried}) do
    %{name: name, location: location, verdict: verdict, pattern: pattern, tried: tried}
  end

  defp line({name, root, calls, applied, nanoseconds}) do
    %{pattern: name, root: root, calls: calls, applied: applied, microseconds: nanoseconds / 1000}
  end
end
