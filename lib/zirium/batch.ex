defmodule Zirium.Batch do
  @moduledoc """
  Streams many sources through dialects, plans and pipelines.

      Path.wildcard("models/*.mlir")
      |> Stream.map(&{:file, &1})
      |> Zirium.Batch.stream(dialects: [Ledger], steps: [Ledger.Lowering.plan(), "cse"])
      |> Enum.each(&IO.inspect/1)

  Every source gives one outcome, in the order of the sources, and a bad one fails alone.
  `docs/batches.md` is the manual.
  """

  alias Beaver.{MLIR, Options}
  alias Zirium.Batch.{Error, Job, Modules, Nodes, Pool, Result}

  @typedoc "Text or bytecode, the same with a name, or a file that the calling node reads."
  @type source :: binary() | {name :: String.t(), binary()} | {:file, Path.t()}

  @type step ::
          MLIR.Conversion.Plan.t() | MLIR.PassManager.pass() | (MLIR.Module.t() -> term())

  @type output ::
          :text
          | :generic
          | :bytecode
          | {:call, String.t(), [MLIR.ExecutionEngine.argument()]}
          | (MLIR.Module.t() -> term())

  @type outcome :: {:ok, Result.t()} | {:error, Error.t()}

  @defaults [
    nodes: nil,
    isolated: false,
    max_concurrency: nil,
    max_pending: nil,
    retries: 2,
    timeout: 300_000
  ]

  @doc """
  A lazy stream with an outcome for each source. Halting it ends all of its work.

  A mistake in the options raises here. Nodes are contacted when the stream starts.

  ## What to do

    * `:dialects` - Slang modules
    * `:passes` - modules of passes and pipelines, which text in `:steps` may name
    * `:irdl` - paths of IRDL files
    * `:dialect_plugins`, `:pass_plugins` - names or paths, looked up where the work runs
    * `:context` - options of `Beaver.MLIR.Context.create/1`
    * `:registry` - a `Zirium.DialectRegistry` with which to read and print text
    * `:steps` - plans, passes, pipeline text, and functions that change the module in place
    * `:output` - see `t:output/0` (`:text`)

  ## Where and how

    * `:nodes` - the nodes that do the work (this one)
    * `:isolated` - run each item in a VM that runs no other at that time (`false`)
    * `:max_concurrency` - items at once on each node (its schedulers)
    * `:max_pending` - sources taken whose outcomes have not been (twice the items at once)
    * `:retries` - how often an item whose node was lost is tried on another (2)
    * `:timeout` - the milliseconds that one item may run, or `:infinity` (300,000)
  """
  @spec stream(Enumerable.t(), keyword()) :: Enumerable.t()
  def stream(sources, opts \\ []) do
    opts = Options.validate!(opts, Job.defaults() ++ @defaults, "Batch")
    {opts, job_opts} = Keyword.split(opts, Keyword.keys(@defaults))
    {settings, job} = {settings!(opts), Job.new(job_opts)}
    if settings.isolated or settings.nodes != [node()], do: Modules.check!(job)

    sources
    |> Stream.with_index()
    |> Stream.transform(fn -> start(job, settings) end, &submit/2, &drain/1, &Pool.stop/1)
  end

  @doc "The outcomes of `stream/2` as a list."
  @spec run(Enumerable.t(), keyword()) :: [outcome()]
  def run(sources, opts \\ []), do: sources |> stream(opts) |> Enum.to_list()

  defp start(job, settings), do: Pool.start(job, Nodes.slots!(job, settings), settings)

  defp submit({source, index}, pool), do: {Pool.submit(pool, item(source, index)), pool}

  defp drain(pool) do
    next = fn -> Pool.take(pool) end
    {next |> Stream.repeatedly() |> Stream.take_while(&(&1 != [])) |> Stream.concat(), pool}
  end

  defp item({:file, path}, index) when is_binary(path) or is_list(path) do
    path = IO.chardata_to_string(path)

    case File.read(path) do
      {:ok, bytes} -> item({path, bytes}, index)
      {:error, why} -> unreadable(path, index, "cannot read the file: #{:file.format_error(why)}")
    end
  end

  defp item({name, bytes}, index) when is_binary(name) and is_binary(bytes),
    do: %{index: index, name: name, bytes: bytes}

  defp item(bytes, index) when is_binary(bytes), do: item({"source-#{index}", bytes}, index)

  defp item(other, index) do
    message = "a source is a binary, {name, binary} or {:file, path}, got: #{inspect(other)}"
    unreadable("source-#{index}", index, message)
  end

  defp unreadable(name, index, text), do: Error.new(%{name: name, index: index}, :read, text)

  defp settings!(opts) do
    Options.boolean!(opts, :isolated)
    count? = &(is_nil(&1) or (is_integer(&1) and &1 > 0))
    check!(opts, :max_concurrency, "a positive integer", count?)
    check!(opts, :max_pending, "a positive integer", count?)
    check!(opts, :retries, "a non-negative integer", &(is_integer(&1) and &1 >= 0))
    check!(opts, :timeout, "milliseconds or :infinity", &(&1 == :infinity or &1 in 0..0xFFFFFFFF))

    check!(opts, :nodes, "a list of one or more node names", fn nodes ->
      is_nil(nodes) or (match?([_ | _], nodes) and Enum.all?(nodes, &is_atom/1))
    end)

    %{Map.new(opts) | nodes: Enum.uniq(opts[:nodes] || [node()])}
  end

  defp check!(opts, key, expected, valid?) do
    valid?.(opts[key]) ||
      raise ArgumentError, "#{inspect(key)} must be #{expected}, got: #{inspect(opts[key])}"
  end
end
