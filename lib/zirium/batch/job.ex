defmodule Zirium.Batch.Job do
  @moduledoc false
  # What a batch does with each item: a pipeline, and the outcome of its run.

  alias Zirium.{Batch, DialectRegistry, Pipeline}
  alias Zirium.Batch.{Error, Result}
  alias Zirium.Pipeline.{Run, Setup, Steps}

  @type t :: Pipeline.t()
  @type item :: %{index: non_neg_integer(), name: String.t(), bytes: binary()}

  @spec defaults() :: keyword()
  def defaults, do: Setup.defaults() ++ [registry: nil, steps: [], output: :text]

  @spec new(keyword()) :: t()
  def new(opts) do
    # The items keep the cores busy already.
    setup = Setup.new(opts, %Setup{context: [threading: false]})

    %Pipeline{
      setup: setup,
      registry: opts[:registry] && widen(opts[:registry], setup),
      steps: Steps.new(opts[:steps], setup),
      output: output!(opts[:output])
    }
  end

  @doc "Runs one item in a context of its own, so that memory does not grow with the batch."
  @spec run(t(), item()) :: Batch.outcome()
  def run(job, item) do
    run = job |> Pipeline.run(item.bytes, item.name) |> Run.without_repeats()
    fields = [diagnostics: run.diagnostics, node: node()]

    if run.failure,
      do: {:error, Error.new(item, run.stage, run.failure, fields)},
      else:
        {:ok, struct!(Result, [index: item.index, name: item.name, value: run.value] ++ fields)}
  end

  # Plugins are left out, since they must not run in this VM if the batch is isolated.
  defp widen(registry, setup) do
    context = Keyword.put(setup.context, :plugins, false)
    ctx = Setup.context!(%{setup | dialect_plugins: [], pass_plugins: [], context: context})
    tap(DialectRegistry.with_ops_of(registry, ctx), fn _ -> Setup.release(ctx) end)
  end

  defp output!(:text), do: {:text, generic: false, debug_info: false}
  defp output!(:generic), do: {:text, generic: true, debug_info: false}
  defp output!(:bytecode), do: {:bytecode, checksum: true}
  defp output!(fun) when is_function(fun, 1), do: fun

  defp output!({:call, name, args}) when is_binary(name) and is_list(args),
    do: {:call, name, args, []}

  defp output!(other) do
    raise ArgumentError,
          ":output must be :text, :generic, :bytecode, {:call, name, arguments} " <>
            "or a function of one module, got: #{inspect(other)}"
  end
end
