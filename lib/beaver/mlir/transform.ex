defmodule Beaver.MLIR.Transform do
  @moduledoc """
  MLIR's general passes and those of its dialects, one function each, named after the flag.

  `canonicalize()` gives the pass, and `canonicalize(ir_or_composer)` appends it to a pipeline.
  Both take the pass's options as a last argument. The passes that lower one dialect to another
  are in `Beaver.MLIR.Conversion`.

  `apply_named_sequence/3` runs a script of the `transform` dialect.
  """

  use Beaver.MLIR.Pass.Functions, :transforms

  alias __MODULE__.{Error, Result, Sequence}
  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, Builtin, Type}

  @typedoc "Text, bytecode, a module, or an op that stands for the module around it."
  @type schedule :: binary() | MLIR.ir()

  @doc """
  Runs a `transform.named_sequence` of `schedule` on `ir`, in place. The schedule does not change.

  After a failure `ir` is as the sequence left it.

  ## Options

    * `:sequence` - its name (`"__transform_main"`)
    * `:expensive_checks` - find uses of handles that were consumed (`true`)
    * `:enforce_single_top_level_transform_op` - MLIR's option of that name (`true`)
    * `:time_limit` - milliseconds for the whole run (`:infinity`)
  """
  @spec apply_named_sequence(MLIR.ir(), schedule(), keyword()) ::
          {:ok, Result.t()} | {:error, Error.t()}
  def apply_named_sequence(ir, schedule, opts \\ []), do: Sequence.run(ir, schedule, opts)

  @doc "Like `apply_named_sequence/3`, but gives `ir` and logs the diagnostics, or raises the error."
  @spec apply_named_sequence!(ir, schedule(), keyword()) :: ir when ir: MLIR.ir()
  def apply_named_sequence!(ir, schedule, opts \\ []) do
    case apply_named_sequence(ir, schedule, opts) do
      {:ok, result} -> MLIR.Diagnostic.Sink.pass(ir, result.diagnostics)
      {:error, error} -> raise error
    end
  end

  @doc "The same as `apply_named_sequence/3`."
  @doc beaver: true
  @spec execute(MLIR.ir(), schedule(), keyword()) :: {:ok, Result.t()} | {:error, Error.t()}
  def execute(ir, schedule, opts \\ []), do: apply_named_sequence(ir, schedule, opts)

  @doc "The same as `apply_named_sequence!/3`."
  @doc beaver: true
  @spec execute!(ir, schedule(), keyword()) :: ir when ir: MLIR.ir()
  def execute!(ir, schedule, opts \\ []), do: apply_named_sequence!(ir, schedule, opts)

  for name <- ~w(any_op any_value any_param) do
    @doc "The type `!transform.#{name}`."
    @spec unquote(:"#{name}_type")(Deferred.opts()) :: Deferred.t(Type.t())
    def unquote(:"#{name}_type")(opts \\ []), do: Type.get(unquote("!transform.#{name}"), opts)
  end

  @doc "The type of a handle to ops of this name."
  @spec operation_type(String.t(), Deferred.opts()) :: Deferred.t(Type.t())
  def operation_type(op_name, opts \\ []) do
    name = Attribute.string(Beaver.Options.name!(op_name))
    Builtin.deferrable(opts, &Type.get("!transform.op<#{name.(&1)}>", ctx: &1))
  end

  @doc "The type of a parameter that holds integers of `type`. It is deferred if that is."
  @spec param_type(Type.like(), Deferred.opts()) :: Deferred.t(Type.t())
  def param_type(type, opts \\ []),
    do: Builtin.with_type(type, opts, &Type.get("!transform.param<#{&1}>", ctx: MLIR.context(&1)))
end
