defmodule Beaver.MLIR.ConversionTarget do
  @moduledoc """
  The rules that say which ops may remain after a conversion.

  A rule for an op overrides one for its dialect. Of several callbacks for one subject the latest
  is asked first, and the next when it has `:no_opinion`. Names are checked when the conversion
  runs. `Beaver.MLIR.Conversion.Plan` has the same functions, and needs no clean-up.
  """

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.Ledger
  alias Beaver.MLIR.Conversion.Callbacks

  @derive {Inspect, only: []}
  defstruct [:ctx, :ledger, :timeout]

  @type t :: %__MODULE__{}
  @type name :: String.t() | atom()

  @type legality ::
          (MLIR.Operation.t() -> :legal | :illegal | :no_opinion | boolean() | {:error, term()})

  @doc "A target with no rules. `:timeout` bounds each call of its callbacks."
  @spec create(MLIR.Context.t(), keyword()) :: t()
  def create(ctx, opts \\ []) do
    timeout =
      Options.timeout!(Options.validate!(opts, [timeout: nil], "ConversionTarget")[:timeout])

    %__MODULE__{ctx: MLIR.context(ctx), ledger: Ledger.new(), timeout: timeout}
  end

  for {subject, what} <- [op: "the op", dialect: "the ops of the dialect"] do
    for standing <- [:legal, :illegal] do
      @doc "Makes #{what} #{standing}."
      @spec unquote(:"add_#{standing}_#{subject}")(t(), name()) :: t()
      def unquote(:"add_#{standing}_#{subject}")(target, name) do
        Ledger.push(
          check!(target),
          {unquote(subject), Options.name!(name), unquote(standing), nil}
        )
      end
    end

    @doc "Has `callback` decide about #{what}, one by one."
    @spec unquote(:"add_dynamically_legal_#{subject}")(t(), name(), legality()) :: t()
    def unquote(:"add_dynamically_legal_#{subject}")(target, name, callback) do
      add(target, unquote(subject), name, :dynamic, callback)
    end
  end

  @doc "Makes everything inside a legal op of this name legal, unless `callback` objects."
  @spec mark_recursively_legal(t(), name(), legality() | nil) :: t()
  def mark_recursively_legal(target, name, callback \\ nil)

  def mark_recursively_legal(target, name, nil) do
    Ledger.push(check!(target), {:op, Options.name!(name), :recursive, nil})
  end

  def mark_recursively_legal(target, name, callback),
    do: add(target, :op, name, :recursive, callback)

  @doc "Has `callback` decide about the ops that no other rule covers."
  @spec mark_unknown_dynamically_legal(t(), legality()) :: t()
  def mark_unknown_dynamically_legal(target, callback) do
    add(target, :unknown, "", :dynamic, callback)
  end

  @doc "Frees the rules. It may be called again."
  @spec destroy(t()) :: :ok
  def destroy(target) do
    Ledger.close(check!(target))
    :ok
  end

  defp add(target, subject, name, standing, fun) do
    callback = Callbacks.new(:legality, fun, check!(target).timeout, self())
    Ledger.push(target, {subject, Options.name!(name), standing, callback})
  end

  defp check!(target), do: Ledger.holder!(target, [__MODULE__])
end
