defmodule Zirium.Pipeline.Output do
  @moduledoc false
  # The kinds of result that a run can make of its module.

  alias Beaver.MLIR
  alias Beaver.MLIR.ExecutionEngine
  alias Zirium.Document
  alias Zirium.Pipeline.Run
  alias Zirium.Runtime.Native

  @typedoc "A call's arguments may be a function of the parameters, as the engine describes them."
  @type t ::
          {:text, generic: boolean(), debug_info: boolean()}
          | {:bytecode, checksum: boolean()}
          | {:call, String.t(), [term()] | ([term()] -> [term()]),
             isolated: boolean(), timeout: pos_integer() | nil}
          | (MLIR.Module.t() -> term())

  @doc "The output's row in the timing report."
  @spec label(t() | nil) :: String.t()
  def label({:call, _name, _arguments, _opts}), do: "Run"
  def label(_printing), do: "Output"

  @doc "Runs before each step, since lowering to LLVM forgets which pointers were memrefs."
  @spec prepare(Run.t(), t() | nil) :: Run.t()
  def prepare(run, {:call, name, _arguments, _opts}) do
    signature = Map.take(ExecutionEngine.signatures(run.module), [name])
    %{run | signatures: Map.merge(run.signatures, signature)}
  end

  def prepare(run, _other), do: run

  @spec make(Run.t(), t() | nil) :: Run.t()
  def make(run, nil), do: run
  def make(run, {:bytecode, opts}), do: %{run | value: MLIR.Bytecode.write!(run.module, opts)}
  def make(run, fun) when is_function(fun, 1), do: %{run | value: fun.(run.module)}

  def make(run, {:text, opts}) do
    locations = [locations: opts[:debug_info]]

    cond do
      !run.document -> %{run | value: MLIR.to_string(run.module, opts)}
      opts[:generic] -> %{run | value: Document.canonical_bytes(run.document, locations)}
      true -> %{run | value: Document.custom_bytes(run.document, locations)}
    end
  end

  def make(run, {:call, name, arguments, opts} = call) do
    # A step may have changed the function's type since, so only what LLVM cannot say is passed on.
    signatures =
      Map.filter(prepare(run, call).signatures, &(to_string(elem(&1, 1)) =~ ~r/memref<|\bui\d/))

    {engine_opts, call_opts} = Keyword.split(opts, [:isolated])

    case ExecutionEngine.compile(run.module, [lower: true, signatures: signatures] ++ engine_opts) do
      {:ok, engine} -> call(run, engine, name, arguments, call_opts)
      {:error, summary, found} -> Run.fail(run, summary, found)
    end
  end

  defp call(run, engine, name, arguments, opts) do
    arguments =
      if is_function(arguments),
        do: arguments.(elem(Native.engine_signature(engine, name), 0)),
        else: arguments

    case ExecutionEngine.call(engine, name, arguments, opts) do
      {:ok, results} -> %{run | value: results}
      {:error, message} -> Run.fail(run, message)
    end
  after
    ExecutionEngine.destroy(engine)
  end
end
