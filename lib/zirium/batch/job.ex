defmodule Zirium.Batch.Job do
  @moduledoc false
  # What a batch does with each item. Both the job and its outcomes are plain data.

  alias Beaver.MLIR
  alias Beaver.MLIR.ExecutionEngine
  alias Zirium.{Batch, DialectRegistry, Document, ParsedFile, Setup, SourceReport, Steps}
  alias Zirium.Batch.{Error, Result}

  @enforce_keys [:setup, :registry, :steps, :output]
  defstruct @enforce_keys

  @type t :: %__MODULE__{
          setup: Setup.t(),
          registry: DialectRegistry.t() | nil,
          steps: Steps.t(),
          output: Batch.output()
        }

  @type item :: %{index: non_neg_integer(), name: String.t(), bytes: binary()}

  @spec defaults() :: keyword()
  def defaults, do: Setup.defaults() ++ [registry: nil, steps: [], output: :text]

  @spec new(keyword()) :: t()
  def new(opts) do
    setup = Setup.new(opts)

    %__MODULE__{
      # The items keep the cores busy already.
      setup: %{setup | context: Keyword.put_new(setup.context, :threading, false)},
      registry: opts[:registry] && widen(opts[:registry], setup),
      steps: Steps.new(opts[:steps]),
      output: output!(opts[:output])
    }
  end

  @doc "Runs one item in a context of its own, so that memory does not grow with the batch."
  @spec run(t(), item()) :: Batch.outcome()
  def run(job, item) do
    with {:ok, ctx} <- stage(item, :setup, fn -> {:ok, Setup.context!(job.setup)} end) do
      try do
        process(job, item, ctx)
      after
        if not MLIR.stale?(ctx), do: MLIR.Context.destroy(ctx)
      end
    end
  end

  # Plugins are left out, since they must not run in this VM if the batch is isolated.
  defp widen(registry, setup) do
    context = Keyword.put(setup.context, :plugins, false)
    ctx = Setup.context!(%{setup | dialect_plugins: [], pass_plugins: [], context: context})
    tap(DialectRegistry.with_ops_of(registry, ctx), fn _ -> MLIR.Context.destroy(ctx) end)
  end

  defp output!(output) when output in [:text, :generic, :bytecode], do: output
  defp output!(fun) when is_function(fun, 1), do: fun
  defp output!({:call, name, args} = call) when is_binary(name) and is_list(args), do: call

  defp output!(other) do
    raise ArgumentError,
          ":output must be :text, :generic, :bytecode, {:call, name, arguments} " <>
            "or a function of one module, got: #{inspect(other)}"
  end

  defp process(job, item, ctx) do
    with {:ok, ir} <- stage(item, :parse, fn -> parse(item, job.registry, ctx) end),
         {:ok, found} <- stage(item, :step, fn -> transform(job.steps, module(ir)) end),
         {:ok, value} <- stage(item, :output, fn -> output(job.output, ir) end) do
      {:ok,
       %Result{index: item.index, name: item.name, value: value, diagnostics: found, node: node()}}
    end
  end

  defp stage(item, reason, fun) do
    with {:error, found, detail} <- attempt(fun),
         do: {:error, Error.new(item, reason, detail, diagnostics: found, node: node())}
  end

  defp attempt(fun) do
    fun.()
  catch
    kind, reason ->
      {:error, [], String.trim_trailing(Exception.format(kind, reason, __STACKTRACE__))}
  end

  defp parse(%{bytes: bytes, name: name}, registry, ctx) do
    if is_nil(registry) or match?("ML\xEFR" <> _, bytes) do
      with {:ok, module} <-
             syntax(MLIR.Module.create(bytes, ctx: ctx, file: name, verify: false)),
           {:error, found} <- MLIR.verify(module),
           do: invalid(plain(found, :verification))
    else
      file = Zirium.parse_text!(bytes, registry: registry, file: name)

      with {:ok, document} <- ParsedFile.lower_strict(file, ctx: ctx),
           :ok <- Document.verify_semantics(document) do
        {:ok, document}
      else
        {:error, found} -> invalid(found)
      end
    end
  end

  defp syntax({:error, found}), do: invalid(plain(found, :syntax))
  defp syntax(parsed), do: parsed

  defp invalid(found), do: {:error, found, Enum.join(["the source is not valid" | found], "\n")}

  defp module(%Document{module: module}), do: module
  defp module(module), do: module

  defp transform(steps, module) do
    case Steps.run(steps, module) do
      {:ok, found} -> {:ok, plain(found, :transformation)}
      {:error, found, detail} -> {:error, plain(found, :transformation), detail}
    end
  end

  defp output(:text, %Document{} = document), do: {:ok, Document.custom_bytes(document)}
  defp output(output, %Document{module: module}), do: output(output, module)
  defp output(:text, module), do: {:ok, MLIR.to_string(module)}
  defp output(:generic, module), do: {:ok, MLIR.to_string(module, generic: true)}
  defp output(:bytecode, module), do: {:ok, MLIR.Bytecode.write!(module)}

  defp output({:call, name, arguments}, module) do
    engine = ExecutionEngine.create!(module, lower: true)
    answer = ExecutionEngine.call(engine, name, arguments)
    ExecutionEngine.destroy(engine)
    with {:error, detail} <- answer, do: {:error, [], detail}
  end

  defp output(fun, module), do: {:ok, fun.(module)}

  defp plain(diagnostics, kind) do
    for it <- SourceReport.detach(diagnostics),
        do: %{it | kind: kind, notes: plain(it.notes, kind)}
  end
end
