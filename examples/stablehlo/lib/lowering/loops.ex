defmodule StableHLO.Lowering.Loops do
  @moduledoc "Control flow in `scf`, over lists of scalars and tensors."

  use Beaver

  alias Beaver.MLIR.Dialect.SCF
  alias StableHLO.Lowering.{Element, Scalar, Tensor}

  @type carried :: [Scalar.t() | Tensor.t()]

  @doc "`Enum.reduce(0..(count - 1), carried, step)`, at run time."
  @spec repeat(Scalar.like(), carried(), (Scalar.t(), carried() -> carried())) :: carried()
  def repeat(count, carried, step) do
    bounds = for bound <- [0, count, 1], do: Scalar.new(bound, Element.index())

    body =
      region_of([hd(bounds) | carried], "scf.yield", fn [index | own] -> step.(index, own) end)

    mlir do: results(SCF.for(values(bounds ++ carried), body) >>> {:op, types(carried)}, carried)
  end

  @doc "The same over each index of a shape, in row-major order."
  @spec nest([non_neg_integer()], carried(), ([Scalar.t()], carried() -> carried())) :: carried()
  def nest([], carried, step), do: step.([], carried)

  def nest([size | rest], carried, step),
    do: repeat(size, carried, fn index, own -> nest(rest, own, &step.([index | &1], &2)) end)

  @doc "What `yes` gives if all the conditions hold, and otherwise `fallback`."
  @spec provided([Scalar.t()], carried(), (() -> carried())) :: carried()
  def provided([], _fallback, yes), do: yes.()

  def provided(conditions, fallback, yes) do
    condition = Enum.reduce(conditions, &Scalar.both/2)

    arms =
      for arm <- [yes, fn -> fallback end], do: region_of([], "scf.yield", fn [] -> arm.() end)

    mlir do: results(SCF.if(condition.value, arms) >>> {:op, types(fallback)}, fallback)
  end

  @doc "A region whose arguments are like `like`, and whose terminator gets what `body` gives."
  @spec region_of(carried(), String.t(), (carried() -> carried())) :: MLIR.Region.t()
  def region_of(like, terminator, body) do
    mlir do
      region do
        block _entry(arguments >>> types(like)) do
          given = Beaver.Env.lend(fn -> body.(with_values(like, arguments)) end)
          Beaver.SSA.op(terminator, values(given)) >>> []
        end
      end
    end
  end

  @doc "The results of an op, as scalars and tensors like `like`."
  @spec results({MLIR.Operation.t(), [MLIR.Value.t()]}, carried()) :: carried()
  def results({_op, values}, like), do: with_values(like, values)

  @spec values(carried()) :: [MLIR.Value.t()]
  def values(carried), do: Enum.map(carried, & &1.value)

  @spec types(carried()) :: [MLIR.Type.like()]
  def types(carried) do
    for item <- carried,
        do: if(is_struct(item, Scalar), do: Element.type(item.element), else: Tensor.type(item))
  end

  defp with_values(like, values), do: Enum.zip_with(like, values, &%{&1 | value: &2})
end
