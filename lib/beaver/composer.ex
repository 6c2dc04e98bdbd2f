defmodule Beaver.Composer do
  @moduledoc """
  Collects passes in a pipe, and runs them.

      module
      |> Composer.nested("func.func", Transform.cse())
      |> Composer.append("convert-to-llvm")
      |> Composer.run!()

  A composer is plain data. `t:Beaver.MLIR.PassManager.pass/0` lists what a pass can be, and
  `Beaver.MLIR.PassManager.create/2` the options.
  """

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.{Diagnostic, Operation, PassManager}

  defstruct [:op, :ctx, passes: []]

  @type t :: %__MODULE__{op: MLIR.ir() | nil, ctx: MLIR.Context.t(), passes: [PassManager.pass()]}
  @type target :: t() | MLIR.ir()

  @doc "An empty pipeline for some IR or, with `ctx:`, for `init/2` and `to_pipeline/1` alone."
  @spec new(target() | [ctx: MLIR.Context.t()]) :: t()
  def new(%__MODULE__{} = composer), do: composer

  def new(opts) when is_list(opts) do
    %__MODULE__{ctx: MLIR.context(Options.validate!(opts, [ctx: nil], "Composer")[:ctx])}
  end

  def new(ir), do: %__MODULE__{op: ir, ctx: MLIR.context(Operation.from_module(ir))}

  @doc "Adds a pass, or a list of them."
  @spec append(target(), PassManager.pass() | [PassManager.pass()]) :: t()
  def append(target, pass) do
    composer = new(target)
    # Patterns stay in their list, and so in a pass of their own.
    spread? = is_list(pass) and not Enum.any?(pass, &PassManager.Steps.pattern?/1)
    %{composer | passes: composer.passes ++ if(spread?, do: pass, else: [pass])}
  end

  @doc "Adds passes that run on each op of this name directly inside the root."
  @spec nested(target(), String.t(), PassManager.pass() | [PassManager.pass()]) :: t()
  def nested(target, op_name, passes), do: append(target, {op_name, passes})

  @doc "A pass manager with these passes. Text that does not parse raises `RuntimeError`."
  @spec init(target(), keyword()) :: PassManager.t()
  def init(target, opts \\ []) do
    composer = new(target)
    composer.ctx |> PassManager.create(opts) |> PassManager.add(composer.passes)
  end

  @doc "The pipeline as `mlir-opt --pass-pipeline` takes it."
  @spec to_pipeline(target()) :: String.t()
  def to_pipeline(target) do
    composer = new(target)
    root = if composer.op, do: Operation.name(composer.op), else: "builtin.module"
    composer |> init() |> PassManager.to_pipeline(root)
  end

  @doc "Runs the passes on the IR in place, as `Beaver.MLIR.PassManager.run/2` does."
  @spec run(target(), keyword()) ::
          {:ok, MLIR.ir(), [Diagnostic.t()]} | {:error, [Diagnostic.t()]}
  def run(target, opts \\ []) do
    composer = new(target)
    ir = composer.op || raise(ArgumentError, "this composer has a context, but no IR to run on")
    manager = init(composer, opts)

    try do
      with {:ok, diagnostics} <- PassManager.run(manager, ir), do: {:ok, ir, diagnostics}
    after
      PassManager.destroy(manager)
    end
  end

  @doc "Like `run/2`, but gives the IR and logs the diagnostics, or raises `ArgumentError` with them."
  @spec run!(target(), keyword()) :: MLIR.ir()
  def run!(target, opts \\ []) do
    case run(target, opts) do
      {:ok, ir, found} -> Diagnostic.Sink.pass(ir, found)
      {:error, found} -> raise ArgumentError, Diagnostic.format(found, "the pass pipeline failed")
    end
  end
end
