defmodule Bench.Growth do
  @moduledoc """
  Work that must cost what it touches: four times as much takes under seven times as long.

  A new row is an entry in `@rows` and a clause of `prepare/2`, which does what is not to be timed
  and gives the work. The work raises if its result is wrong.
  """

  import Bench.Measure, only: [timed: 1]

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.Operation
  alias Zirium.{DialectRegistry, Document, ParsedFile}

  @limit 7

  # Each with its usual size.
  @rows [
    greedy_in_one_block: {"Greedy rewrites in one block", 1000},
    symbol_lookups: {"Looking up each symbol", 1000},
    indexed_walker: {"Reading each op by its index", 1000},
    printing_each_op: {"Printing each op of a function", 800},
    dominance_queries: {"Dominance of each block", 300},
    split_input: {"Split input, an error in each part", 200},
    errors_in_functions: {"Best effort, errors in many functions", 100},
    errors_in_one_block: {"Best effort, errors in one block", 100},
    guessed_types: {"Strict lowering, wrong guesses at types", 100},
    registry_lookups: {"Asking a registry of each op", 500},
    slang_ops: {"Compiling a dialect's ops", 110},
    slang_constraints: {"Compiling chained constraints", 50},
    slang_loading: {"Loading a dialect with formats", 25}
  ]

  @doc "One round: each row at its usual size, and at ten times that."
  @spec measure() :: [Bench.Rows.row()]
  def measure do
    for {name, {label, usual}} <- @rows, size <- [usual, 10 * usual] do
      [small, large] = Enum.map([size, 4 * size], &seconds(name, &1))
      {"#{label}, #{4 * size}/#{size}", [large], [small], {:at_most, @limit}}
    end
  end

  defp seconds(name, size) do
    work = prepare(name, size)
    :erlang.garbage_collect()
    elem(timed(work), 0)
  end

  defp prepare(:greedy_in_one_block, size) do
    sums = lines(size, &"%v#{&1} = arith.addi %a, %a : i32")
    all = "%all = tensor.from_elements #{Enum.map_join(1..size, ", ", &"%v#{&1}")}"
    type = "tensor<#{size}xi32>"

    module =
      parse("func.func @f(%a: i32) -> #{type} {#{sums} #{all} : #{type} return %all : #{type}}")

    forward = fn _pattern, op, rewriter, state ->
      {MLIR.RewriterBase.replace_op(rewriter, op, Operation.operand(op, 0)), state}
    end

    fn ->
      MLIR.apply!(module, [{"arith.addi", forward}])
      [] = Operation.descendants(module, "arith.addi")
    end
  end

  defp prepare(:symbol_lookups, size) do
    module = declarations(size)
    fn -> Enum.each(1..size, &(%Operation{} = MLIR.SymbolTable.lookup(module, "f#{&1}"))) end
  end

  defp prepare(:indexed_walker, size) do
    walker = Walker.operations(MLIR.Module.body(declarations(size)))
    fn -> Enum.each(1..size, &(%Operation{} = walker[&1 - 1])) end
  end

  defp prepare(:printing_each_op, size) do
    module = parse(function(lines(size, &"%v#{&1} = arith.addi %a, %a : i32")))
    ops = Operation.descendants(module, "arith.addi")
    fn -> Enum.each(ops, &(true = to_string(&1) =~ "arith.addi")) end
  end

  defp prepare(:dominance_queries, size) do
    source = function(lines(size, &"cf.br ^b#{&1}\n^b#{&1}:"))

    document =
      ParsedFile.lower_strict!(Zirium.parse_text!(source, registry: DialectRegistry.baseline()))

    [first | _] = branches = Operation.descendants(document.module, "cf.br")
    fn -> Enum.each(branches, &(true = Document.dominates?(document, first, &1))) end
  end

  defp prepare(:split_input, size) do
    part =
      "// expected-error @below {{builtin.nothing}}\n\"builtin.nothing\"() : () -> ()\n// -----"

    path = Bench.Baselines.write("split.mlir", lines(size, fn _ -> part end))
    flags = ["--split-input-file", "--verify-diagnostics", "-o", path <> ".out"]
    fn -> Mix.Tasks.Zirium.Opt.run([path | flags]) end
  end

  defp prepare(:errors_in_functions, size) do
    function = &"func.func @f#{&1}(%a: i32) {\n%w = arith.addi %a, %a : i64\nreturn\n}"
    best_effort(lines(size, function), size)
  end

  defp prepare(:errors_in_one_block, size),
    do: best_effort(function(lines(size, &"%w#{&1} = arith.addi %a, %a : i64")), size)

  defp prepare(:guessed_types, size) do
    arith = DialectRegistry.from_name!("arith")
    registry = DialectRegistry.extend_operation_shapes!(arith, %{"u.use" => :region_clauses})
    body = lines(size, &"%c#{&1} = arith.cmpi eq, %a, %a : i32\nu.use %c#{&1}")
    file = Zirium.parse_text!(function(body), registry: registry)
    fn -> %Document{} = ParsedFile.lower_strict!(file) end
  end

  defp prepare(:registry_lookups, size) do
    names = for number <- 1..size, do: "u.op#{number}"
    registry = DialectRegistry.with_operation_shapes!(Map.new(names, &{&1, :call_like}))
    fn -> Enum.each(names, &("call_like" = DialectRegistry.operation_shape(registry, &1))) end
  end

  defp prepare(:slang_ops, size), do: dialect(lines(size, &"defop op#{&1}()"))

  defp prepare(:slang_constraints, size) do
    chain = lines(size, &"defconstraint c#{&1}, do: ^c#{&1 - 1}")
    dialect("defconstraint c0, do: any()\n" <> chain)
  end

  defp prepare(:slang_loading, size) do
    module = dialect(lines(size, &~s[defop op#{&1}(a = any()), format: "$a `:` type($a)"])).()
    ctx = MLIR.Context.create()
    fn -> Beaver.Slang.load(ctx, module) end
  end

  defp lines(size, line), do: Enum.map_join(1..size, "\n", line)
  defp parse(source), do: MLIR.Module.create!(source, ctx: MLIR.Context.create())
  defp declarations(size), do: parse(lines(size, &"func.func private @f#{&1}()"))
  defp function(body), do: "func.func @f(%a: i32) {\n#{body}\nreturn\n}"

  defp best_effort(source, errors) do
    file = Zirium.parse_text!(source, registry: DialectRegistry.baseline())

    fn ->
      {:ok, document} = ParsedFile.lower_best_effort(file)
      ^errors = length(document.diagnostics)
    end
  end

  defp dialect(declarations) do
    module = Module.concat(__MODULE__, "Wide#{System.unique_integer([:positive])}")

    source =
      ~s(defmodule #{inspect(module)} do\nuse Beaver.Slang, name: "wide"\n#{declarations}\nend)

    fn ->
      [{^module, _code}] = Code.compile_string(source)
      module
    end
  end
end
