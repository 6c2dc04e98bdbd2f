defmodule Beaver.MLIR.ConversionPattern do
  @moduledoc """
  A pattern that gets its op's operands with their types already converted.
  """

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.{Ledger, RewritePatternSet, TypeConverter}
  alias Beaver.MLIR.Conversion.{Callbacks, Settings}
  alias Beaver.MLIR.Rewrite.Set

  @type outcome :: :ok | {:ok, term()} | :no_match | boolean() | {:error, term()}

  @type callback ::
          (MLIR.Operation.t(),
           [MLIR.Value.t()]
           | [[MLIR.Value.t()]],
           MLIR.ConversionPatternRewriter.t() ->
             outcome())

  @doc """
  Adds a pattern for ops named `root` to `set`.

  ## Options

    * `:ctx` - required
    * `:benefit` - patterns with more are tried first (1)
    * `:one_to_n` - give the callback a list of values for each operand (`false`)
    * `:timeout` - for each call
    * `:name` - for messages and reports
  """
  @spec add(RewritePatternSet.t(), String.t(), TypeConverter.t() | nil, callback(), keyword()) ::
          RewritePatternSet.t()
  def add(set, root, converter, callback, opts) do
    defaults = [ctx: nil, benefit: 1, one_to_n: false, timeout: nil, name: nil]
    opts = opts |> Options.validate!(defaults, "ConversionPattern") |> Settings.check_pattern!()
    ctx = opts[:ctx] || raise(ArgumentError, "a conversion pattern needs the :ctx option")
    Set.check_context!(Ledger.holder!(set, [RewritePatternSet]), ctx)

    root = Options.name!(root)
    head = {Options.name!(opts[:name] || root), root, opts[:benefit], converter}
    callback = Callbacks.new(:pattern, callback, opts[:timeout], self())

    if converter,
      do: Ledger.push(Ledger.holder!(converter, [TypeConverter]), {:used_by, set.live})

    Ledger.push(set, {:convert, head, opts[:one_to_n], callback})
  end
end
