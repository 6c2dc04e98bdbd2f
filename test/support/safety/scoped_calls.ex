defmodule Zirium.Safety.ScopedCalls do
  @moduledoc false
  # Calls of the random test that take a block, a function or a prepared object, each wrapped as a
  # function of plain arguments.

  use Beaver

  alias Beaver.ENIF
  alias Beaver.MLIR.{DominanceInfo, ExecutionEngine, IRRewriter, Operation, PostDominanceInfo}
  alias Beaver.MLIR.{RewritePatternSet, RewriterBase, SymbolTable}
  alias Beaver.MLIR.Dialect.{Arith, Func, MemRef, SCF}

  require Func

  @doc "Those that build IR, at a block's end or through a rewriter."
  def building do
    for place <- [:block, :rewriter],
        {function, kinds} <- [
          sum: [:value, :value, :results],
          constant: [:attribute, :results],
          compare: [:value, :value, :small],
          choose: [:value, {:few, :region}, :results],
          enif: [:integer, {:list, :value}],
          global: [:symbol],
          function_like: [:type]
        ],
        do: {__MODULE__, function, [place | kinds]}
  end

  @doc "Those that lend an object to a function."
  def relating do
    [
      {__MODULE__, :look_up, [:op, :symbol]},
      {__MODULE__, :dominates?, [:ir, :op, :op]},
      {__MODULE__, :post_dominates?, [:ir, :block, :block]},
      {__MODULE__, :clone_before, [:op, :op]},
      {__MODULE__, :excursion, [:rewriter, :op]},
      {__MODULE__, :replace_with_sum, [:rewriter, :op, :small, :value, :results]}
    ]
  end

  @doc "Those that are slow."
  def rare do
    [
      {__MODULE__, :invoke, [:context, :symbol, {:list, :handle}]},
      {__MODULE__, :pattern_set, [:context, :pdl]}
    ]
  end

  def sum(ip, left, right, results), do: mlir(ip: ip, do: Arith.addi(left, right) >>> results)
  def constant(ip, value, results), do: mlir(ip: ip, do: Arith.constant(value: value) >>> results)
  def choose(ip, test, regions, results), do: mlir(ip: ip, do: SCF.if(test, regions) >>> results)
  def global(ip, bytes), do: mlir(ip: ip, do: MemRef.global(bytes) >>> :infer)

  def replace_with_sum(rewriter, op, choice, value, results) do
    if choice > 0, do: MLIR.RewriterBase.set_insertion_point_before(rewriter, op)

    mlir ip: rewriter do
      MLIR.RewriterBase.replace_op(rewriter, op, Arith.addi(value, value) >>> results)
    end
  end

  def enif(ip, choice, values) do
    names = ENIF.functions()
    "enif_" <> builder = "#{Enum.at(names, :erlang.phash2(choice, length(names)))}"
    build = &apply(ENIF, String.to_atom(builder), [&1])
    mlir(ip: ip, do: build.(values) >>> :infer)
  end

  def compare(ip, left, right, choice) do
    predicate = Arith.operator_to_predicate(Enum.at([:==, :<, :>=, :=], choice))
    mlir(ip: ip, do: Arith.cmpi(left, right, predicate: predicate) >>> :infer)
  end

  def function_like(ip, type) do
    mlir ip: ip do
      Func.func_like made(function_type: type), "func.func" do
        region do
        end
      end
    end
  end

  def look_up(op, name), do: Operation.with_symbol_table(op, &SymbolTable.lookup(&1, name))

  def dominates?(ir, a, b), do: DominanceInfo.with_info(ir, &DominanceInfo.dominates?(&1, a, b))

  def post_dominates?(ir, a, b),
    do: PostDominanceInfo.with_info(ir, &PostDominanceInfo.post_dominates?(&1, a, b))

  def clone_before(place, op), do: IRRewriter.with_rewriter(place, &RewriterBase.clone(&1, op))

  def excursion(rewriter, op) do
    saved = RewriterBase.save_insertion_point(rewriter)
    RewriterBase.set_insertion_point_before(rewriter, op)
    RewriterBase.restore_insertion_point(rewriter, saved)
  end

  # Compiled code is trusted, so only its arguments are random.
  def invoke(ctx, name, terms) do
    "func.func @f(%env: !ptr.ptr<#ptr.generic_space>, %term: i64) -> i64 { return %term : i64 }"
    |> MLIR.Module.create!(ctx: ctx)
    |> Beaver.Composer.nested("func.func", "llvm-request-c-wrappers")
    |> Beaver.Composer.append("convert-to-llvm,reconcile-unrealized-casts")
    |> ExecutionEngine.create!()
    |> ExecutionEngine.init()
    |> ENIF.register_symbols()
    |> ENIF.invoke(name, terms)
  end

  def pattern_set(ctx, pattern) do
    {set, module} = RewritePatternSet.with_pdl_patterns([pattern], ctx: ctx)
    RewritePatternSet.destroy(set)
    # Not for the pool: upstream's verifier of a pattern crashes if a detached op uses its values.
    MLIR.Module.destroy(module)
  end
end
