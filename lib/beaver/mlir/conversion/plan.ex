defmodule Beaver.MLIR.Conversion.Plan do
  @moduledoc """
  A lowering as plain data: what is legal, how types change, and the patterns.

  A plan holds nothing native, so one plan can run on any number of contexts at once. Each run has
  a process of its own for the callbacks, which ends with it.

  The functions that add rules and conversions are those of `Beaver.MLIR.ConversionTarget` and
  `Beaver.MLIR.TypeConverter`. Each one that takes a callback also takes `version:`, which stands
  for the callback in `declaration/1`.
  """

  alias Beaver.MLIR

  alias Beaver.MLIR.{
    Conversion,
    ConversionPattern,
    ConversionTarget,
    RewritePattern,
    TypeConverter
  }

  alias Beaver.Options
  alias Beaver.MLIR.Conversion.{Callbacks, PlanEntries, Runner, Settings}
  alias Beaver.Pattern.Native.Descriptor

  defstruct Settings.defaults() ++ [entries: []]

  @type t :: %__MODULE__{
          mode: Conversion.mode(),
          timeout: non_neg_integer() | nil,
          folding_mode: :never | :before_patterns | :after_patterns | nil,
          build_materializations: boolean() | nil,
          rollback: boolean(),
          verify: boolean(),
          time_limit: timeout(),
          entries: [map()]
        }

  @type name :: String.t() | atom()

  @typedoc "One op in an analysis."
  @type finding :: %{
          name: String.t(),
          location: MLIR.Location.t(),
          pattern: String.t() | nil,
          tried: [{pattern :: String.t(), why :: String.t()}]
        }

  @type analysis :: %{
          convertible?: boolean(),
          legal: [finding()],
          converted: [finding()],
          illegal: [finding()],
          unknown: [finding()],
          diagnostics: [MLIR.Diagnostic.t()]
        }

  @typedoc "A pattern's time leaves out that of the patterns which converted its new ops."
  @type report :: [
          %{
            pattern: String.t(),
            root: String.t(),
            calls: non_neg_integer(),
            applied: non_neg_integer(),
            microseconds: float()
          }
        ]

  @options Keyword.keys(Settings.defaults())
  @structural [:func, :cf, :scf]

  @doc """
  An empty plan.

  ## Options

    * `:mode` - in `:full` (the default) every op must become legal; in `:partial`, ops that no
      rule covers may stay
    * `:timeout` - for each call of a callback, in milliseconds (30,000, which `nil` means too)
    * `:folding_mode` - when to try folding an op that is not legal: `:before_patterns` (the
      default), `:after_patterns` or `:never`
    * `:build_materializations` - `false` leaves `builtin.unrealized_conversion_cast` ops where
      old types meet new
    * `:rollback` - `false` uses MLIR's faster driver, which cannot undo one pattern to try
      another. A pattern must then decline before it changes anything
    * `:verify` - `false` lets a run succeed whose result does not verify
    * `:time_limit` - for a whole run, in milliseconds (`:infinity`). See [Safety](safety.md#time)
  """
  @spec new(keyword()) :: t()
  def new(opts \\ []) do
    struct!(
      __MODULE__,
      opts |> Options.validate!(Settings.defaults(), "Plan") |> Settings.check!()
    )
  end

  for {subject, what} <- [op: "the op", dialect: "the ops of the dialect"] do
    for standing <- [:legal, :illegal], kind = :"add_#{standing}_#{subject}" do
      @doc "Makes #{what} #{standing}."
      @spec unquote(kind)(t(), name()) :: t()
      def unquote(kind)(plan, name) do
        add(plan, %{:kind => unquote(kind), unquote(subject) => Options.name!(name)})
      end
    end

    kind = :"add_dynamically_legal_#{subject}"

    @doc "Has `callback` decide about #{what}, one by one."
    @spec unquote(kind)(t(), name(), ConversionTarget.legality(), keyword()) :: t()
    def unquote(kind)(plan, name, callback, opts \\ []) do
      entry = %{:kind => unquote(kind), unquote(subject) => Options.name!(name)}
      add_callback(plan, entry, :legality, callback, opts)
    end
  end

  @doc "Makes everything inside a legal op of this name legal, unless `callback` objects."
  @spec mark_recursively_legal(t(), name(), ConversionTarget.legality() | nil, keyword()) :: t()
  def mark_recursively_legal(plan, name, callback \\ nil, opts \\ []) do
    entry = %{kind: :mark_recursively_legal, op: Options.name!(name)}

    if callback do
      add_callback(plan, entry, :legality, callback, opts)
    else
      Options.validate!(opts, [version: nil], "mark_recursively_legal")
      add(plan, entry)
    end
  end

  for {kind, role, type, doc} <- [
        {:mark_unknown_dynamically_legal, :legality, quote(do: ConversionTarget.legality()),
         "Has `callback` decide about the ops that no other rule covers."},
        {:add_conversion, :conversion, quote(do: TypeConverter.conversion()),
         "Adds a conversion of one type to one. The latest is asked first."},
        {:add_1_to_n_conversion, :one_to_n, quote(do: TypeConverter.one_to_n()),
         "Adds a conversion of one type to any number."},
        {:add_value_conversion, :value, quote(do: TypeConverter.value_conversion()),
         "Adds a conversion that sees the value. These are asked before those of types."},
        {:add_source_materialization, :source, quote(do: TypeConverter.source_materialization()),
         "Adds a way to make a value of an old type, for an op that was not converted."},
        {:add_target_materialization, :target, quote(do: TypeConverter.target_materialization()),
         "Adds a way to make a value of a new type from one that was not converted."},
        {:add_1_to_n_target_materialization, :one_to_n_target,
         quote(do: TypeConverter.one_to_n_target_materialization()),
         "Like `add_target_materialization/3`, for any number of values."}
      ] do
    @doc doc
    @spec unquote(kind)(t(), unquote(type), keyword()) :: t()
    def unquote(kind)(plan, callback, opts \\ []) do
      add_callback(plan, %{kind: unquote(kind)}, unquote(role), callback, opts)
    end
  end

  @doc """
  Adds a pattern for ops named `root`, which gets their converted operands.

  ## Options

    * `:benefit` - patterns with more are tried first (1)
    * `:one_to_n` - give the callback a list of values for each operand (`false`)
    * `:timeout` - for each call, in place of the plan's
    * `:name` - for messages and reports, in place of `root`
    * `:version`
  """
  @spec add_conversion_pattern(t(), name(), ConversionPattern.callback(), keyword()) :: t()
  def add_conversion_pattern(plan, root, callback, opts \\ []) do
    defaults = [version: :unversioned, benefit: 1, one_to_n: false, timeout: nil, name: nil]

    opts =
      opts |> Options.validate!(defaults, "add_conversion_pattern") |> Settings.check_pattern!()

    {name, opts} = Keyword.pop(opts, :name)
    callback = Callbacks.new(:pattern, callback, opts[:timeout])
    entry = %{kind: :add_conversion_pattern, root: Options.name!(root), callback: callback}
    entry = if name, do: Map.put(entry, :name, Options.name!(name)), else: entry
    add(plan, Map.merge(Map.new(opts), entry))
  end

  @doc """
  Adds a `defrewrite` descriptor or a `defpat` function. These see unconverted operands.
  """
  @spec add_pattern(t(), Descriptor.t() | (MLIR.Context.t(), MLIR.Block.t() -> term()), keyword()) ::
          t()
  def add_pattern(plan, pattern, opts \\ []) do
    version = Options.validate!(opts, [version: :unversioned], "add_pattern")[:version]
    add(plan, Map.merge(%{kind: :add_pattern, version: version}, pattern_entry(pattern)))
  end

  @doc """
  Adds a `defpat` function as a conversion pattern. It matches the op as it was, and its rewrite
  gets the converted form of each value and type that it matched. It takes `:version`.
  """
  @spec add_declared_conversion(t(), Beaver.Pattern.t(), keyword()) :: t()
  def add_declared_conversion(plan, pattern, opts \\ []) do
    opts = Options.validate!(opts, [version: :unversioned], "add_declared_conversion")

    if not is_function(pattern, 2),
      do: raise(ArgumentError, "expected a defpat function, got: #{inspect(pattern)}")

    add(plan, %{
      kind: :add_declared_conversion,
      version: opts[:version],
      callback: {:pdl, pattern}
    })
  end

  defp pattern_entry(%Descriptor{root: root} = descriptor) do
    pattern = {:rewrite, RewritePattern.from(root, descriptor, [])}
    descriptor |> Map.take([:name, :root, :benefit]) |> Map.put(:callback, pattern)
  end

  defp pattern_entry(emit) when is_function(emit, 2) do
    %{name: :pdl, root: nil, benefit: nil, callback: {:pdl, emit}}
  end

  defp pattern_entry(other) do
    raise ArgumentError,
          "expected a defrewrite descriptor or a defpat function, got: #{inspect(other)}"
  end

  @doc """
  Lowers `from` to `to` without a callback.

  The new op has the converted operands and result types, and the old op's attributes, successors
  and regions. Block arguments, and attributes that hold a type or a signature, are converted too.

  ## Options

    * `:attributes` - `old: new` renames an attribute, and `old: nil` drops it
    * `:put` - attributes to add: text to parse, or deferred ones
    * `:benefit` - (1)
    * `:version` - stands for the deferred attributes, if there are any
  """
  @spec add_rename(t(), name(), name(), keyword()) :: t()
  def add_rename(plan, from, to, opts \\ []) do
    defaults = [attributes: [], put: [], benefit: 1, version: :unversioned]
    opts = opts |> Options.validate!(defaults, "add_rename") |> Settings.check_pattern!()

    entry = %{
      kind: :add_rename,
      root: Options.name!(from),
      to: Options.name!(to),
      benefit: opts[:benefit],
      attributes:
        for({old, new} <- opts[:attributes], do: {Options.name!(old), new && Options.name!(new)}),
      put: for({name, value} <- opts[:put], do: {Options.name!(name), value})
    }

    all_text? = Enum.all?(entry.put, &is_binary(elem(&1, 1)))
    add(plan, if(all_text?, do: entry, else: Map.put(entry, :version, opts[:version])))
  end

  @doc """
  Lets converted types flow through the ops of `dialects`: any of `:func`, `:cf` and `:scf`.

  It adds upstream's patterns, and makes those ops legal exactly when their types are. A rule of
  the plan's own for one of the ops overrides that.
  """
  @spec add_structural_conversions(t(), [:func | :cf | :scf]) :: t()
  def add_structural_conversions(plan, dialects \\ @structural) do
    if not (is_list(dialects) and Enum.all?(dialects, &(&1 in @structural))) do
      raise ArgumentError,
            "structural conversions exist for #{inspect(@structural)}, got: #{inspect(dialects)}"
    end

    add(plan, %{kind: :add_structural_conversions, dialects: dialects})
  end

  @doc """
  Lowers `dialects` to `llvm` with upstream's patterns, and makes `llvm` and modules legal.

  LLVM's type converter takes the types that the plan's own conversions decline or keep, and also
  what those give. A run with a dialect that has no such patterns is an `:invalid_plan`.
  """
  @spec add_llvm_conversions(t(), [name()]) :: t()
  def add_llvm_conversions(plan, dialects) do
    add(plan, %{
      kind: :add_llvm_conversions,
      dialects: MLIR.Builtin.map!(dialects, &Options.name!/1)
    })
  end

  @doc """
  A plan with the entries of `first`, then those of `second`.

  Each option comes from whichever plan changed it from the default. If both did, they must agree.
  """
  @spec merge(t(), t()) :: t()
  def merge(%__MODULE__{} = first, %__MODULE__{} = second) do
    options =
      for {key, default} <- Settings.defaults() do
        case Enum.uniq([Map.fetch!(first, key), Map.fetch!(second, key)]) -- [default] do
          [] -> {key, default}
          [chosen] -> {key, chosen}
          both -> raise ArgumentError, "cannot merge plans whose :#{key} differ: #{inspect(both)}"
        end
      end

    %{new(options) | entries: first.entries ++ second.entries}
  end

  @doc """
  The options and entries, with versions in place of callbacks. Equal plans give equal maps.

  It has `:rollback`, `:verify` and `:time_limit` only where they differ from the defaults.
  """
  @spec declaration(t()) :: map()
  def declaration(%__MODULE__{} = plan) do
    defaults = Keyword.take(Settings.defaults(), [:rollback, :verify, :time_limit])
    options = plan |> Map.take(@options) |> Map.reject(&(&1 in defaults))
    Map.put(options, :entries, Enum.map(plan.entries, &PlanEntries.declare/1))
  end

  @doc "Converts `ir` in place, or leaves it as it was."
  @spec run(t(), MLIR.ir()) :: Conversion.result()
  def run(plan, ir), do: execute(plan, ir, []).result

  @doc "Like `run/2`, but gives `ir` and logs the diagnostics, or raises the error."
  @spec run!(t(), ir) :: ir when ir: MLIR.ir()
  def run!(plan, ir) do
    case run(plan, ir) do
      {:ok, ir, diagnostics} -> MLIR.Diagnostic.Sink.pass(ir, diagnostics)
      {:error, error} -> raise %{error | message: Exception.message(error)}
    end
  end

  @doc "Like `run/2`, and also gives the calls and time of each pattern that was tried."
  @spec run_with_report(t(), MLIR.ir()) :: {Conversion.result(), report()}
  def run_with_report(plan, ir) do
    %{result: result, report: report} = execute(plan, ir, report: true)
    {result, report}
  end

  @doc """
  Runs the plan on a copy of `ir`, and tells what became of each op.

  `:legal` ops needed nothing. A `:converted` one names its pattern, or has `nil` if it was folded
  or went with the op around it. `:illegal` ones would fail the run, and `:unknown` ones would stay
  in a partial conversion; both list the patterns tried. It is an error only if a callback fails,
  or the plan cannot start.
  """
  @spec analyze(t(), MLIR.ir()) :: {:ok, analysis()} | {:error, Conversion.Error.t()}
  def analyze(plan, ir) do
    %{result: result, fates: fates} = execute(plan, ir, analysis: true)
    none = %{legal: [], converted: [], illegal: [], unknown: []}
    found = Map.merge(none, Enum.group_by(fates, & &1.verdict, &Map.delete(&1, :verdict)))

    case result do
      {:ok, _ir, diagnostics} ->
        {:ok, Map.merge(found, %{convertible?: true, diagnostics: diagnostics})}

      {:error, %{reason: :conversion_failed, callback_failure: nil} = error} ->
        {:ok, Map.merge(found, %{convertible?: false, diagnostics: error.diagnostics})}

      {:error, error} ->
        {:error, error}
    end
  end

  defp execute(%__MODULE__{} = plan, ir, opts) do
    settings = plan |> Map.take(@options) |> Map.to_list() |> Settings.check!()
    Runner.run(PlanEntries.describe(plan.entries, settings), ir, [host: :process] ++ opts)
  end

  defp execute(other, _ir, _opts),
    do: raise(ArgumentError, "expected a plan, and then the IR; got: #{inspect(other)}")

  defp add_callback(plan, entry, role, callback, opts) do
    version = Options.validate!(opts, [version: :unversioned], to_string(entry.kind))[:version]
    add(plan, Map.merge(entry, %{version: version, callback: Callbacks.new(role, callback)}))
  end

  defp add(%__MODULE__{entries: entries} = plan, entry), do: %{plan | entries: entries ++ [entry]}
end
