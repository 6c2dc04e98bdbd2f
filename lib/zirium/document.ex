defmodule Zirium.Document do
  @moduledoc """
  The IR of a parsed file, from `Zirium.ParsedFile.lower_strict/2`.

  `:module` is an ordinary `Beaver.MLIR.Module` in `:ctx`. Plans, passes and edits change it in
  place, and every function here sees it as it is now. Its locations are those of the `:source`.
  """

  alias Beaver.{MLIR, Options}
  alias Zirium.{Diagnostic, ParsedFile, QueryError}
  alias Zirium.Document.AtomicFile
  alias Zirium.Runtime.Native

  @derive {Inspect, only: [:source, :complete?]}
  @enforce_keys [:module, :ctx, :source, :diagnostics, :complete?]
  defstruct @enforce_keys

  @type t :: %__MODULE__{
          module: MLIR.Module.t(),
          ctx: MLIR.Context.t(),
          source: ParsedFile.t(),
          diagnostics: [Diagnostic.t()],
          complete?: boolean()
        }

  @typedoc "Ops, names, a tally of names, a count, or JSON text."
  @type answer ::
          [MLIR.Operation.t()]
          | [String.t()]
          | %{String.t() => pos_integer()}
          | non_neg_integer()
          | String.t()

  @type written :: :ok | {:error, Exception.t()}

  @doc "Whether all of the source was lowered. If not, `:diagnostics` say what was not."
  @spec complete?(t()) :: boolean()
  def complete?(%__MODULE__{complete?: complete?}), do: complete?

  @doc """
  Runs MLIR's verifier. An incomplete document fails with its own diagnostics.

  A registry gives an op no verifier; see also `symbol_diagnostics/1`.
  """
  @spec verify_semantics(t()) :: :ok | {:error, [Diagnostic.t()]}
  def verify_semantics(%__MODULE__{complete?: false, diagnostics: found}), do: {:error, found}

  def verify_semantics(%__MODULE__{module: module}) do
    case Native.document_verify(module) do
      {true, warnings} -> MLIR.Diagnostic.Sink.pass(:ok, warnings)
      {false, found} -> {:error, found}
    end
  end

  @doc """
  The op whose `sym_name` is `name`, or `nil`. `"@outer::@inner"` names a nested one.

  The search goes outwards from the op `:from`, by default the module, through registered and
  unregistered ops alike.
  """
  @spec lookup_symbol(t(), String.t() | atom(), from: MLIR.ir()) :: MLIR.Operation.t() | nil
  def lookup_symbol(%__MODULE__{module: module}, name, opts \\ []) do
    from = Options.validate!(opts, [from: module], "lookup_symbol")[:from]
    Native.document_lookup_symbol(from, Options.name!(name))
  end

  @doc "An error for each of the registry's direct calls whose callee is not defined."
  @spec symbol_diagnostics(t()) :: [Diagnostic.t()]
  def symbol_diagnostics(%__MODULE__{} = document),
    do: Native.document_unresolved_calls(document.module, document.source.ref)

  @doc """
  Whether every path to `op` passes `first`, by MLIR's analysis.

  An op dominates itself and the ops in it, and a value dominates the ops that may use it. In a
  graph region, such as the body of a module, order does not matter.
  """
  @spec dominates?(t(), MLIR.Operation.t() | MLIR.Value.t(), MLIR.Operation.t()) :: boolean()
  def dominates?(%__MODULE__{module: module}, first, op),
    do: Native.document_dominates(module, first, op)

  @doc "The generic form, which any MLIR tool reads. `locations: true` prints locations too."
  @spec canonical_bytes(t(), locations: boolean()) :: binary()
  def canonical_bytes(%__MODULE__{module: module}, opts \\ []),
    do: Native.document_canonical(module, locations(opts, "canonical_bytes"))

  @doc """
  Each op in the syntax that the registry has for it, and generic where it has none or that syntax
  would not read back as the same IR. `locations: true` prints locations too.
  """
  @spec custom_bytes(t(), locations: boolean()) :: binary()
  def custom_bytes(%__MODULE__{module: module, source: source}, opts \\ []),
    do: Native.document_custom(module, source.ref, locations(opts, "custom_bytes"))

  @doc """
  The source, with only what has changed printed anew. Untouched ops keep their text, their value
  names and the comments around them.

  The result is read back and compared. If it would not give this IR, it is `custom_bytes/2`.
  """
  @spec preserving_bytes(t()) :: binary()
  def preserving_bytes(%__MODULE__{} = document) do
    Native.document_preserving(document.module, document.source.ref, document.complete?)
  end

  @doc """
  The document laid out as by `Zirium.ParsedFile.formatted_bytes/2`, with its `:indent`.

  `:assembly` is `:source` (the default), `:custom` or `:generic`.
  """
  @spec formatted_bytes(t(), indent: 1..256, assembly: :source | :custom | :generic) :: binary()
  def formatted_bytes(%__MODULE__{} = document, opts \\ []) do
    opts = Options.validate!(opts, [indent: 2, assembly: :source], "formatted_bytes")

    case opts[:assembly] do
      :source ->
        preserving_bytes(document)

      :custom ->
        custom_bytes(document)

      :generic ->
        canonical_bytes(document)

      other ->
        raise ArgumentError, ":assembly is :source, :custom or :generic, got: #{inspect(other)}"
    end
    |> Zirium.parse_text!(registry: document.source.registry)
    |> ParsedFile.formatted_bytes(indent: opts[:indent])
  end

  @doc """
  Writes `canonical_bytes/2`. The file is replaced whole or not at all.

  An incomplete document gives an `ArgumentError`, since its placeholders would stand for ops of
  the source. A failure to write gives a `File.Error`.
  """
  @spec write_canonical(t(), Path.t(), locations: boolean()) :: written()
  def write_canonical(document, path, opts \\ []) do
    with :ok <- require_complete(document), do: write(path, canonical_bytes(document, opts))
  end

  @doc "Writes `custom_bytes/2`, in the way of `write_canonical/3`."
  @spec write_custom(t(), Path.t(), locations: boolean()) :: written()
  def write_custom(document, path, opts \\ []) do
    with :ok <- require_complete(document), do: write(path, custom_bytes(document, opts))
  end

  @doc "Writes `preserving_bytes/1`, in the way of `write_canonical/3`."
  @spec write_preserving(t(), Path.t()) :: written()
  def write_preserving(document, path) do
    with :ok <- require_complete(document), do: write(path, preserving_bytes(document))
  end

  @doc """
  Runs a query, such as `filter(op("func.call")) | users | count`. `docs/queries.md` has the language.
  """
  @spec query(t(), String.t()) :: {:ok, answer()} | {:error, QueryError.t()}
  def query(%__MODULE__{module: module, source: source}, query),
    do: Native.document_query(module, source.ref, query, false)

  @doc "Like `query/2`, but raises `Zirium.QueryError`."
  @spec query!(t(), String.t()) :: answer()
  def query!(document, query) do
    case query(document, query) do
      {:ok, answer} -> answer
      {:error, error} -> raise error
    end
  end

  defp locations(opts, owner),
    do: opts |> Options.validate!([locations: false], owner) |> Options.boolean!(:locations)

  defp require_complete(%__MODULE__{complete?: true}), do: :ok

  defp require_complete(%__MODULE__{diagnostics: [first | _]}),
    do: {:error, ArgumentError.exception("the document is incomplete: #{first}")}

  defp write(path, bytes), do: AtomicFile.write(IO.chardata_to_string(path), bytes)
end
