defmodule Beaver.MLIR.Conversion do
  @moduledoc """
  MLIR's dialect conversion, from a target and a pattern set; and upstream's conversion passes.

  `Beaver.MLIR.Conversion.Plan` is the usual way in. Here the callbacks run in the calling process,
  so after a timeout the call returns only when its callback does.
  """

  use Beaver.MLIR.Pass.Functions, :conversions

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.{ConversionTarget, HandleError, Ledger}
  alias Beaver.MLIR.Conversion.{Error, Runner, Settings}
  alias Beaver.MLIR.Rewrite.Set

  @type mode :: :full | :partial
  @type set :: MLIR.RewritePatternSet.t() | MLIR.FrozenRewritePatternSet.t()
  @type result :: {:ok, MLIR.ir(), [MLIR.Diagnostic.t()]} | {:error, Error.t()}

  @doc """
  Converts `ir` in place, or leaves it as it was. A mutable set is consumed.

  It takes the options of `Beaver.MLIR.Conversion.Plan.new/1`, but for `:mode`.
  """
  @spec apply(mode(), MLIR.ir(), ConversionTarget.t(), set(), keyword()) :: result()
  def apply(mode, ir, target, set, opts \\ []) do
    Set.use_on(set, ir, fn entries ->
      opts = Options.validate!(opts, Keyword.delete(Settings.defaults(), :mode), "conversion")

      converters =
        Enum.uniq(for {:convert, {_, _, _, %{} = converter}, _, _} <- entries, do: converter)

      conversion = %Runner{
        settings: Settings.check!([mode: mode] ++ opts),
        rules: rules(target, set),
        converters:
          Enum.map(converters, &Enum.filter(Ledger.read(&1), fn item -> is_map(item) end)),
        patterns: Enum.map(entries, &number_converter(&1, converters))
      }

      Runner.run(conversion, ir, host: :caller).result
    end)
  end

  @doc "Like `apply/5`, but gives `ir` and logs the diagnostics, or raises the error."
  @spec apply!(mode(), ir, ConversionTarget.t(), set(), keyword()) :: ir when ir: MLIR.ir()
  def apply!(mode, ir, target, set, opts \\ []) do
    case apply(mode, ir, target, set, opts) do
      {:ok, ir, diagnostics} -> MLIR.Diagnostic.Sink.pass(ir, diagnostics)
      {:error, error} -> raise %{error | message: Exception.message(error)}
    end
  end

  @doc "A conversion in which every op must become legal."
  @spec full(MLIR.ir(), ConversionTarget.t(), set(), keyword()) :: result()
  def full(ir, target, set, opts \\ []), do: apply(:full, ir, target, set, opts)

  @doc "A conversion in which ops that no rule covers may stay."
  @spec partial(MLIR.ir(), ConversionTarget.t(), set(), keyword()) :: result()
  def partial(ir, target, set, opts \\ []), do: apply(:partial, ir, target, set, opts)

  defp rules(target, set) do
    if not MLIR.equal?(Ledger.holder!(target, [ConversionTarget]).ctx, set.ctx) do
      raise HandleError, reason: :foreign, expected: ConversionTarget, handle: target
    end

    Ledger.read(target)
  end

  defp number_converter({:convert, {name, root, benefit, converter}, one_to_n, callback}, all) do
    {:convert, {name, root, benefit, Enum.find_index(all, &(&1 == converter))}, one_to_n,
     callback}
  end

  defp number_converter(entry, _all), do: entry
end
