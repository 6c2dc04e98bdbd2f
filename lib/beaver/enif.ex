defmodule Beaver.ENIF do
  @moduledoc """
  Compiled code that takes and gives terms, through the functions of OTP's `erl_nif.h`.

  Each of `functions/0` has a builder here, without its `enif_` prefix:
  `ENIF.make_int(env, n) >>> :infer` inserts a call of `@enif_make_int`.

  This code is a NIF of your own, and is trusted as one. A wrong pointer or term **takes the VM
  down**. See [Execution](execution.md#terms).
  """

  alias __MODULE__.Header
  alias Beaver.{Changeset, MLIR, Options, SSA}
  alias Beaver.MLIR.{Attribute, Block, Context, ExecutionEngine, Operation, Region, Type}
  alias Zirium.Runtime.{Native, Nif}

  # The rest of Zirium does without the header.
  @external_resource Header.path()
  @prototypes if File.exists?(Header.path()),
                do: Header.prototypes(File.read!(Header.path())),
                else: []

  @doc "The names that compiled code may call."
  @spec functions() :: [atom()]
  def functions, do: Enum.map(prototypes(), &elem(&1, 0))

  @doc "Each function with its argument and result types. A variadic one has only its fixed arguments."
  @spec signatures(Context.t()) :: [{atom(), [Type.t()], [Type.t()]}]
  def signatures(ctx) do
    for {name, inputs, results} <- prototypes(),
        do: {name, types(inputs, ctx), types(results, ctx)}
  end

  @doc "The argument and result types of one function, or `nil`."
  @spec signature(Context.t(), atom() | String.t()) :: {[Type.t()], [Type.t()]} | nil
  def signature(ctx, name) do
    name = Options.existing_atom(Options.name!(name))

    with {_name, inputs, results} <- List.keyfind(prototypes(), name, 0),
         do: {types(inputs, ctx), types(results, ctx)}
  end

  @doc "Appends a declaration of each function that the module does not have yet."
  @spec declare_external_functions(ir) :: ir when ir: MLIR.ir()
  def declare_external_functions(module) do
    declare_external_functions(MLIR.context(module), MLIR.Module.body(module))
    module
  end

  @doc "Like `declare_external_functions/1`, for a block."
  @spec declare_external_functions(Context.t(), Block.t()) :: :ok
  def declare_external_functions(ctx, block) do
    present =
      MapSet.new(Beaver.Walker.operations(block), &(&1[:sym_name] && to_string(&1[:sym_name])))

    for {name, inputs, results} <- signatures(ctx), ~s("#{name}") not in present do
      attributes = [
        sym_name: Attribute.string(name),
        sym_visibility: Attribute.string("private"),
        function_type: Type.function(inputs, results)
      ]

      changeset = %Changeset{name: "func.func", context: ctx, attributes: attributes}
      Block.append(block, Operation.create(%{changeset | regions: [Region.create(ctx)]}))
    end

    :ok
  end

  @doc """
  Gives the engine, which `Beaver.MLIR.ExecutionEngine.create!/2` has bound to these functions.

  Raises `ArgumentError` for an isolated one, which cannot reach them.
  """
  @spec register_symbols(ExecutionEngine.t()) :: ExecutionEngine.t()
  def register_symbols(engine) do
    if Native.engine_is_isolated(engine),
      do: raise(ArgumentError, "an isolated engine runs outside the VM, so it cannot take terms"),
      else: engine
  end

  @doc """
  Calls a function of type `(env, term...) -> term` as a dirty NIF of the calling process.

  It raises what the function gives from `enif_raise_exception` or `enif_make_badarg`, and
  `ArgumentError` for a wrong name, type or count. `dirty: :io_bound` chooses the VM's other kind of
  dirty scheduler.
  """
  @spec invoke(ExecutionEngine.t(), String.t() | atom(), [term()], keyword()) :: term()
  def invoke(engine, name, terms, opts \\ []) do
    {ref, name} = {register_symbols(engine).ref, Options.name!(name)}
    terms = MLIR.Builtin.map!(terms, & &1)

    case Options.dirty!(opts) do
      :io_bound -> Nif.invoke_io_bound(ref, name, terms)
      _cpu_bound -> Nif.invoke_cpu_bound(ref, name, terms)
    end
  catch
    :error, {:zirium_refused, text} -> reraise ArgumentError, text, __STACKTRACE__
  end

  for {name, _inputs, results} <- @prototypes do
    builder = name |> Atom.to_string() |> String.replace_prefix("enif_", "") |> String.to_atom()

    @doc "Builds a call of `@#{name}`."
    @spec unquote(builder)(SSA.t()) :: term()
    def unquote(builder)(ssa), do: call(ssa, unquote(name), unquote(results))
  end

  @doc false
  @spec call(SSA.t(), atom(), [Header.c_type()]) :: term()
  def call(%SSA{} = ssa, name, results) do
    results =
      case ssa.results do
        [:infer] -> types(results, ssa.ctx)
        [{:op, :infer}] -> [{:op, with([one] <- types(results, ssa.ctx), do: one)}]
        given -> given
      end

    arguments = ssa.arguments ++ [callee: Attribute.flat_symbol_ref(name)]
    SSA.evaluate(%{ssa | arguments: arguments, results: results}, "func.call")
  end

  def call(other, name, _results), do: SSA.evaluate(other, "a call of @#{name}")

  defp prototypes, do: Header.found!(@prototypes)

  defp types(names, ctx), do: Enum.map(names, &type(&1, ctx))

  defp type(:pointer, ctx), do: __MODULE__.Type.env(ctx: ctx)
  defp type(:bytes, ctx), do: Type.memref!([:dynamic], Type.i8(ctx: ctx))
  defp type(scalar, ctx), do: apply(Type, scalar, [[ctx: ctx]])
end
