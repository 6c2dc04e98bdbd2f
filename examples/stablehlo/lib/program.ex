defmodule StableHLO.Program do
  @moduledoc "Compiles an export from JAX, and runs its `main` on buffers."

  use Beaver

  alias Beaver.{Composer, Slang}
  alias Beaver.MLIR.{Attribute, Buffer, ExecutionEngine, Operation, SymbolTable, Type, Value}
  alias Beaver.MLIR.Dialect.Func
  alias StableHLO.{Check, Lowering}

  @enforce_keys [:engine, :inputs, :results]
  defstruct @enforce_keys

  @typedoc "`inputs` and `results` are element types, with the signs that lowering forgets."
  @type t :: %__MODULE__{engine: ExecutionEngine.t(), inputs: [String.t()], results: [String.t()]}

  @doc "Compiles the text of an export, and calls it once."
  @spec run!(String.t(), [Buffer.t()]) :: [Buffer.t()]
  def run!(source, buffers), do: source |> compile!() |> call!(buffers)

  @doc "Reads and verifies an export. `:file` names it in errors."
  @spec parse!(String.t(), MLIR.Context.t(), file: Path.t()) :: MLIR.Module.t()
  def parse!(source, ctx, opts \\ []) do
    Enum.each([StableHLO, CHLO], &Slang.load(ctx, &1))
    MLIR.Module.create!(source, [ctx: ctx] ++ opts)
  end

  @doc "Takes `:file`, and the `:isolated` and `:opt_level` of `ExecutionEngine.create!/2`."
  @spec compile!(String.t(), keyword()) :: t()
  def compile!(source, opts \\ []) do
    MLIR.Context.with_context(fn ctx ->
      {file, opts} = Keyword.split(opts, [:file])
      module = parse!(source, ctx, file)
      main = SymbolTable.lookup(module, "main") || raise ArgumentError, "the program has no @main"
      type = Attribute.value(main[:function_type])
      functions = lower!(module)
      Composer.run!(Composer.append(module, Lowering.bufferization()))
      engine = ExecutionEngine.create!(module, [lower: true, functions: functions] ++ opts)

      %__MODULE__{
        engine: engine,
        inputs: elements(Type.inputs(type)),
        results: elements(Type.results(type))
      }
    end)
  end

  @doc "Lowers a module to upstream's dialects, and gives the functions that its custom calls need."
  @spec lower!(MLIR.Module.t()) :: %{String.t() => function()}
  def lower!(module) do
    Composer.run!(Composer.append(module, "inline{default-pipeline=},symbol-dce"))

    calls =
      Enum.with_index(
        Operation.descendants(module, StableHLO.custom_call()),
        &serve(&1, &2, module)
      )

    for {name, type} <- Lowering.Functions.declarations(), do: declare(module, name, type)
    MLIR.Conversion.Plan.run!(Lowering.plan(), module)
    Map.new(calls)
  end

  @doc "Calls `main`. Takes the `:timeout` of an isolated engine."
  @spec call!(t(), [Buffer.t()], keyword()) :: [Buffer.t()]
  def call!(%__MODULE__{inputs: inputs} = program, buffers, opts \\ []) do
    if (given = Enum.map(buffers, & &1.type)) != inputs,
      do: raise(ArgumentError, "main takes buffers of #{inspect(inputs)}, got #{inspect(given)}")

    signless =
      for buffer <- buffers, do: %{buffer | type: String.replace_prefix(buffer.type, "ui", "i")}

    program.engine
    |> ExecutionEngine.call!("main", signless, opts)
    |> List.wrap()
    |> typed(program.results)
  end

  # Each call gets a declaration of its own, since one target takes tensors of any type.
  defp serve(call, number, module) do
    %{call_target_name: target, inputs: inputs, results: results} = Slang.fields(call)
    check = Check.calls()[target]

    if !check or length(inputs) != 2 or results != [],
      do:
        raise(
          ArgumentError,
          "#{Operation.location(call)}: the custom call @#{target} is not supported"
        )

    {name, types} = {"#{target} ##{number + 1}", Enum.map(inputs, &Value.type/1)}
    declare(module, name, Type.function(types, []))
    Operation.set_attribute(call, :call_target_name, Attribute.string(name))
    elements = elements(types)
    {name, &apply(check, typed([&1, &2], elements))}
  end

  defp declare(module, name, type) do
    mlir ip: module do
      Func.func _declaration(sym_name: name, sym_visibility: "private", function_type: type) do
      end
    end
  end

  defp elements(tensors), do: for(it <- tensors, do: to_string(Type.element_type(it)))
  defp typed(buffers, elements), do: Enum.zip_with(buffers, elements, &%{&1 | type: &2})
end
