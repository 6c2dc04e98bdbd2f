defmodule Beaver.MLIR.ExecutionEngine do
  @moduledoc """
  Compiles a module to machine code, and calls its functions.

  Arguments are checked against each function's signature. The code itself is native, and trusted:
  if it divides by zero or reads out of bounds, it can take the VM down, unless the engine is
  `:isolated`. It never runs on a scheduler.

  An engine keeps nothing of its module or context, and any process may call it. It is freed by
  garbage collection, or sooner by `destroy/1`. See [Execution](execution.md).
  """

  alias __MODULE__.{Arguments, Functions}
  alias Beaver.{Composer, MLIR, Options, Walker}
  alias Beaver.MLIR.{Attribute, Buffer, Builtin, Operation, Type}
  alias Zirium.Runtime.Native

  @enforce_keys [:ref]
  defstruct @enforce_keys ++ [:functions]

  @type t :: %__MODULE__{ref: reference()}
  @type argument :: Buffer.scalar() | Buffer.t() | {:inout, Buffer.t()}
  @type result :: Buffer.scalar() | Buffer.t()

  @lowering ~w(
    convert-linalg-to-loops convert-vector-to-scf expand-strided-metadata lower-affine
    arith-expand convert-scf-to-cf convert-vector-to-llvm convert-complex-to-standard
    convert-to-llvm reconcile-unrealized-casts
  )

  @doc """
  Compiles a module of the `llvm` dialect, which stays as it is. Failure raises `ArgumentError`.
  A `Beaver.Composer` is run first.

  ## Options

    * `:opt_level` - 0 to 3 (2)
    * `:shared_lib_paths` - libraries that define what the module only declares (`[]`)
    * `:lower` - first lower a copy of the module from `func`, `arith`, `math`, `index`, `complex`,
      `cf`, `scf`, `affine`, `vector`, `memref` and `linalg` on memrefs (`false`)
    * `:signatures` - what `signatures/1` gave before you lowered the module. Lowering leaves only
      pointers where memrefs were, so a function with memrefs needs this or `:lower`
    * `:functions` - Elixir functions, by name, for functions that the module only declares. They
      take and give what `call/4` does
    * `:timeout` - the milliseconds that one call of such a function may take (30,000)
    * `:isolated` - compile and run the code in a process of the operating system, so that a fault
      costs only its call (`false`)
  """
  @spec create!(MLIR.Module.t() | Composer.t(), keyword()) :: t()
  def create!(module, opts \\ [])
  def create!(%Composer{} = composer, opts), do: composer |> Composer.run!() |> create!(opts)
  def create!(module, opts), do: module |> compile(opts) |> unwrap!()

  @doc "Gives the engine. Its global constructors have run, once, in `create!/2`."
  @doc beaver: true
  @spec init(t()) :: t()
  def init(engine) do
    Native.engine_is_isolated(engine)
    engine
  end

  @doc "The paths of MLIR's runtime libraries that are installed, for `:shared_lib_paths`."
  @spec runtime_libs() :: [Path.t()]
  def runtime_libs do
    for name <- ~w(c_runner_utils runner_utils async_runtime),
        pattern = Path.join(Zirium.Runtime.Toolchain.lib_dir(), "libmlir_#{name}.so*"),
        path <- Enum.take(Path.wildcard(pattern), 1),
        do: path
  end

  @doc false
  @spec compile(MLIR.Module.t(), keyword()) ::
          {:ok, t()} | {:error, summary :: String.t(), [MLIR.Diagnostic.t()]}
  def compile(module, opts) do
    defaults = [opt_level: 2, shared_lib_paths: [], lower: false, signatures: %{}]
    defaults = defaults ++ [functions: %{}, timeout: nil, isolated: false]
    opts = Options.drop_flags!(opts, [:object_dump, :enable_pic])
    opts = Options.validate!(opts, defaults, "ExecutionEngine")
    libraries = Builtin.map!(opts[:shared_lib_paths], &Path.expand/1)
    functions = Functions.new(opts[:functions], Options.timeout!(opts[:timeout]))
    isolated? = Options.boolean!(opts, :isolated)
    ctx = MLIR.context(module)
    own = if opts[:lower], do: signatures(module), else: %{}

    given =
      Map.new(opts[:signatures], fn {name, type} ->
        {Options.name!(name), signature(type, ctx)}
      end)

    with_lowered(module, opts, fn lowered ->
      signatures = Map.to_list(Map.merge(own, given))

      case Native.engine_create(
             lowered,
             opts[:opt_level],
             libraries,
             signatures,
             Functions.names(functions),
             isolated?
           ) do
        {:ok, ref} -> {:ok, %__MODULE__{ref: ref, functions: functions}}
        {:error, {summary, diagnostics}} -> {:error, summary, Enum.map(diagnostics, &advise/1)}
      end
    end)
  end

  @doc "The type of each `func.func` in the module, by name."
  @spec signatures(MLIR.Module.t()) :: %{String.t() => Type.t()}
  def signatures(module) do
    for op <- module |> MLIR.Module.body() |> Walker.operations(),
        Operation.name(op) == "func.func" and op[:sym_name] && op[:function_type],
        into: %{},
        do: {Attribute.value(op[:sym_name]), Attribute.value(op[:function_type])}
  end

  @doc """
  Calls a function. A wrong name, count, type or shape gives `{:error, text}`.

  An argument is an integer, a float, a boolean for `i1`, or a `Beaver.MLIR.Buffer` for a memref.
  The function gets a copy of each buffer. The final contents of one passed as `{:inout, buffer}`
  follow the function's results.

  The result is the value if there is one, a list if there are several, and `nil` if none.

  An Elixir function that fails ends the call with `{:error, text}`. In an isolated engine so does a
  fault, and so does the option `:timeout`, in milliseconds.
  """
  @spec call(t(), String.t(), [argument()], timeout: timeout() | nil) ::
          {:ok, result() | [result()] | nil} | {:error, String.t()}
  def call(engine, name, arguments \\ [], opts \\ []) do
    timeout = with :infinity <- Options.validate!(opts, [timeout: nil], "call")[:timeout], do: nil
    name = Options.name!(name)
    {inputs, outputs} = Native.engine_signature(engine, name)
    encoded = Arguments.encode!(arguments, inputs, name)
    {results, read_back} = run(engine, name, encoded, Options.timeout!(timeout))

    case Arguments.decode(results, outputs) ++ Arguments.read_back(arguments, read_back) do
      [] -> {:ok, nil}
      [result] -> {:ok, result}
      several -> {:ok, several}
    end
  rescue
    error in ArgumentError -> {:error, error.message}
  end

  @doc "Like `call/4`, but gives the result or raises `ArgumentError`."
  @spec call!(t(), String.t(), [argument()], timeout: timeout() | nil) ::
          result() | [result()] | nil
  def call!(engine, name, arguments \\ [], opts \\ []) do
    case call(engine, name, arguments, opts) do
      {:ok, result} -> result
      {:error, text} -> raise ArgumentError, text
    end
  end

  @doc """
  Calls a function with the boxes of `Beaver.Native`, and stores its result in the box `return`.

  Gives `return`, or `:ok` without one. Raises `RuntimeError` unless the boxes fit the signature.
  It takes `:dirty`, which has no effect: the code never runs on a scheduler.
  """
  @doc beaver: true
  @spec invoke!(t(), String.t(), [Beaver.Native.box()], Beaver.Native.box() | nil, keyword()) ::
          Beaver.Native.box() | :ok
  def invoke!(engine, name, arguments \\ [], return \\ nil, opts \\ []) do
    Options.dirty!(opts)
    invoke_boxed!(engine, name, arguments, return)
  end

  defp invoke_boxed!(engine, name, arguments, return) do
    name = Options.name!(name)
    {inputs, outputs} = Native.engine_signature(engine, name)
    Arguments.check_boxes!(arguments, inputs, "the arguments of \"#{name}\"")
    if return, do: Arguments.check_boxes!([return], outputs, "the results of \"#{name}\"")
    bytes = Enum.map(arguments, &Beaver.Native.bytes/1)
    {results, []} = run(engine, name, bytes, nil)
    if return, do: Beaver.Native.put_bytes(return, hd(results)), else: :ok
  rescue
    error in ArgumentError -> reraise RuntimeError, [message: error.message], __STACKTRACE__
  end

  @doc "Frees the machine code, once the calls that are running have returned. May be repeated."
  @spec destroy(t()) :: :ok
  def destroy(engine), do: Native.engine_destroy(engine)

  @doc """
  The module as the text of LLVM IR.

  Takes `:lower`, and `:opt_level` (0, which gives what `mlir-translate` does).
  """
  @spec to_llvm_ir(MLIR.Module.t(), keyword()) :: String.t()
  def to_llvm_ir(module, opts \\ []), do: export(module, false, opts, 0)

  @doc """
  The module as the contents of an object file, position-independent and for any CPU of this
  machine's architecture.

  Takes `:lower` and `:opt_level` (2).
  """
  @spec to_object(MLIR.Module.t(), keyword()) :: binary()
  def to_object(module, opts \\ []), do: export(module, true, opts, 2)

  defp run(engine, name, arguments, timeout) do
    Functions.with_lane(
      engine.functions,
      &Native.engine_call(&1, &2, engine, name, arguments, timeout)
    )
  end

  defp export(module, object?, opts, opt_level) do
    opts = Options.validate!(opts, [opt_level: opt_level, lower: false], "export")
    export = &{:ok, Native.module_export(&1, object?, opts[:opt_level])}
    module |> with_lowered(opts, export) |> unwrap!()
  end

  defp unwrap!({:ok, result}), do: result

  defp unwrap!({:error, summary, diagnostics}),
    do: raise(ArgumentError, MLIR.Diagnostic.format(diagnostics, summary))

  # MLIR blames a missing C++ interface, which nobody who forgot to lower an op needs.
  defp advise({severity, location, message, notes} = diagnostic) do
    if message =~ "LLVMTranslationDialectInterface" do
      advice = "lower this op first: with a plan, or with `lower: true` if it is one of MLIR's"
      {severity, location, message, notes ++ [{:note, location, advice, []}]}
    else
      diagnostic
    end
  end

  defp with_lowered(module, opts, fun) do
    if Options.boolean!(opts, :lower) do
      copy = module |> Operation.clone() |> MLIR.Module.from_operation()

      try do
        case copy |> Composer.append(@lowering) |> Composer.run() do
          {:ok, lowered, found} -> lowered |> MLIR.Diagnostic.Sink.pass(found) |> fun.()
          {:error, found} -> {:error, "the pass pipeline failed", found}
        end
      after
        MLIR.Module.destroy(copy)
      end
    else
      fun.(module)
    end
  end

  defp signature(text, ctx) when is_binary(text), do: Type.get(text, ctx: ctx)
  defp signature(type, ctx), do: Builtin.resolve(type, ctx)
end
