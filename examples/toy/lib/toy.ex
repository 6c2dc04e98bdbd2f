defmodule Toy do
  @moduledoc """
  A compiler for a small tensor language, from text to machine code.

      Toy.run("fn main(x) { x' @ x }", arguments: [[[1, 2]]])
      #=> {:ok, [[1.0, 2.0], [2.0, 4.0]]}

  Both functions take the options `:arguments`, numbers or nested lists for `main`, and `:file`,
  the name in locations.
  """

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Buffer, ExecutionEngine, Transform}
  alias Toy.{Error, Generator, Inference, Lowering, Parser, Types}

  @type stage :: :generic | :shaped | :canonical | :flat | :loops | :llvm
  @type value :: float() | :nan | :infinity | :neg_infinity | [value()] | struct_value()
  @type struct_value :: {name :: String.t(), fields :: [{String.t(), value()}]}

  @stages [:generic, :shaped, :canonical, :flat, :loops, :llvm]

  @doc "The forms that a program goes through, in order."
  @spec stages() :: [stage()]
  def stages, do: @stages

  @doc "Compiles a program as far as `stage`."
  @spec compile(String.t(), stage(), keyword()) :: {:ok, MLIR.Module.t()} | {:error, Error.t()}
  def compile(source, stage, opts \\ []) when stage in @stages do
    opts = Keyword.validate!(opts, file: "-", arguments: [])
    shapes = Enum.map(opts[:arguments], &Buffer.new(&1, :f64).shape)
    program = Parser.parse!(source)

    ctx = MLIR.Context.create()
    Beaver.Slang.load(ctx, Toy.Dialect)
    {:ok, program |> Generator.generate!(shapes, ctx, opts[:file]) |> advance(:generic, stage)}
  rescue
    error in Error -> {:error, %{error | source: source, file: opts[:file] || "-"}}
  end

  @doc "Compiles a program, and gives what its `main` does."
  @spec run(String.t(), keyword()) :: {:ok, value()} | {:error, Error.t()}
  def run(source, opts \\ []) do
    with {:ok, module} <- compile(source, :shaped, opts) do
      # Each lowering forgets something that the call needs: first structs, then shapes.
      result = module |> MLIR.SymbolTable.lookup("main") |> Types.result_of()
      signatures = module |> advance(:shaped, :loops) |> ExecutionEngine.signatures()
      engine = module |> advance(:loops, :llvm) |> ExecutionEngine.create!(signatures: signatures)

      arguments = Enum.map(opts[:arguments] || [], &Buffer.new(&1, :f64))
      buffers = List.wrap(ExecutionEngine.call!(engine, "main", arguments))
      ExecutionEngine.destroy(engine)

      {value, []} = assemble(result, buffers)
      {:ok, value}
    end
  end

  defp advance(module, stage, stage), do: module

  defp advance(module, from, to) do
    [^from, next | _] = Enum.drop_while(@stages, &(&1 != from))
    module |> step(next) |> advance(next, to)
  end

  defp step(module, :shaped) do
    # Canonicalizing before inference would erase unused ops, and their mistakes with them.
    inlined = Composer.append(module, "inline{default-pipeline=},symbol-dce")

    case inlined |> Composer.append(Inference) |> Composer.run() do
      {:ok, module, _diagnostics} -> module
      {:error, [diagnostic | _]} -> raise Error.from_diagnostic(diagnostic)
    end
  end

  defp step(module, :canonical) do
    module |> Transform.canonicalize() |> Transform.cse() |> Composer.run!()
  end

  defp step(module, :flat), do: Lowering.Structs.run!(module)
  defp step(module, :loops), do: Lowering.Loops.run!(module)
  defp step(module, :llvm), do: Lowering.LLVM.run!(module)

  defp assemble({:tensor, _shape}, [buffer | rest]), do: {Buffer.to_list(buffer), rest}

  defp assemble({:struct, name, fields}, buffers) do
    {names, types} = Enum.unzip(fields)
    {values, rest} = Enum.map_reduce(types, buffers, &assemble/2)
    {{name, Enum.zip(names, values)}, rest}
  end
end
