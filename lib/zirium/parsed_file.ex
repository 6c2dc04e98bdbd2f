defmodule Zirium.ParsedFile do
  @moduledoc """
  MLIR text with its structure, from `Zirium.parse_text/2`. It keeps its registry, and never
  changes. Its tree is native, so it stays on the node that parsed it.
  """

  alias Beaver.{MLIR, Options}
  alias Zirium.{Diagnostic, DialectRegistry, Document}
  alias Zirium.ParsedFile.Operation
  alias Zirium.Runtime.Native

  @derive {Inspect, only: [:file]}
  @enforce_keys [:original_bytes, :file, :registry, :ref]
  defstruct @enforce_keys

  @typedoc "`:ref` is private."
  @type t :: %__MODULE__{
          original_bytes: binary(),
          file: String.t(),
          registry: DialectRegistry.t(),
          ref: reference()
        }

  @typedoc "A range of bytes, or offsets from `start` up to but without `stop`, and what goes there."
  @type edit ::
          {Range.t(), iodata()}
          | {start :: non_neg_integer(), stop :: non_neg_integer(), iodata()}

  @doc "The input, exactly."
  @spec original_bytes(t()) :: binary()
  def original_bytes(%__MODULE__{original_bytes: bytes}), do: bytes

  @doc "Every op, at any depth, in source order."
  @spec operations(t()) :: [Operation.t()]
  def operations(%__MODULE__{} = file),
    do: Operation.from_rows(Native.file_operations(file.ref), file.original_bytes)

  @doc "Syntax errors, and a warning for each recovered op, in source order."
  @spec diagnostics(t()) :: [Diagnostic.t()]
  def diagnostics(%__MODULE__{ref: ref}), do: Native.file_diagnostics(ref)

  @doc """
  The text with even indentation and spacing, one op to a line, and `\\n` line ends.

  Tokens and comments stay as they are, and formatting again changes nothing. A file so broken
  that its layout decides how it is read comes back unchanged. `:indent` is from 1 to 256 (2).
  """
  @spec formatted_bytes(t(), indent: 1..256) :: binary()
  def formatted_bytes(%__MODULE__{ref: ref}, opts \\ []) do
    case Options.validate!(opts, [indent: 2], "formatted_bytes")[:indent] do
      indent when indent in 1..256 -> Native.file_format(ref, indent)
      other -> raise ArgumentError, ":indent must be from 1 to 256, got: #{inspect(other)}"
    end
  end

  @doc """
  Applies edits, whose ranges all refer to this file, and parses the result with its registry.

  Edits that overlap or reach outside the file give an `ArgumentError`.
  """
  @spec apply_text_edits(t(), [edit()]) :: {:ok, t()} | {:error, Exception.t()}
  def apply_text_edits(%__MODULE__{} = file, edits) when is_list(edits) do
    with {:ok, {ref, bytes}} <- Native.file_edit(file.ref, Enum.map(edits, &offsets/1)) do
      {:ok, %{file | ref: ref, original_bytes: bytes}}
    end
  rescue
    error in ArgumentError -> {:error, error}
  end

  @doc "Like `apply_text_edits/2`, but raises the error."
  @spec apply_text_edits!(t(), [edit()]) :: t()
  def apply_text_edits!(file, edits) do
    case apply_text_edits(file, edits) do
      {:ok, edited} -> edited
      {:error, error} -> raise error
    end
  end

  @doc """
  Turns the text into IR, unless an op was recovered or something is wrong. It does not verify.

  `:ctx` is the context to use, by default a new one. If the file needs unregistered dialects,
  that context allows them from then on.
  """
  @spec lower_strict(t(), ctx: MLIR.Context.t()) ::
          {:ok, Document.t()} | {:error, [Diagnostic.t()]}
  def lower_strict(file, opts \\ []), do: lower(file, opts, true, "lower_strict")

  @doc "Like `lower_strict/2`, but raises `ArgumentError` with the diagnostics."
  @spec lower_strict!(t(), ctx: MLIR.Context.t()) :: Document.t()
  def lower_strict!(file, opts \\ []) do
    case lower_strict(file, opts) do
      {:ok, document} ->
        document

      {:error, found} ->
        raise ArgumentError, Enum.join(["cannot lower #{file.file}" | found], "\n")
    end
  end

  @doc """
  Like `lower_strict/2`, but what cannot be lowered becomes a placeholder, and the document then
  says that it is incomplete.

  A placeholder keeps its name, operands, results and regions as far as they are valid. Its text
  is in the attribute `zirium.recovered`, and its types may be guesses.
  """
  @spec lower_best_effort(t(), ctx: MLIR.Context.t()) :: {:ok, Document.t()}
  def lower_best_effort(file, opts \\ []),
    do: {:ok, _} = lower(file, opts, false, "lower_best_effort")

  defp lower(%__MODULE__{} = file, opts, strict?, owner) do
    ctx = Options.validate!(opts, [ctx: nil], owner)[:ctx] || MLIR.Context.create()

    case Native.document_lower(ctx, file.ref, strict?) do
      {nil, found} ->
        {:error, found}

      {module, found} ->
        {:ok,
         %Document{
           module: module,
           ctx: ctx,
           source: file,
           diagnostics: found,
           complete?: found == []
         }}
    end
  end

  defp offsets({%Range{first: first, last: last, step: 1}, text}),
    do: offsets({first, last + 1, text})

  defp offsets({start, stop, text}), do: {start, stop, IO.iodata_to_binary(text)}

  defp offsets(other) do
    raise ArgumentError,
          "an edit is {first..last//1, text} or {start, stop, text}, got: #{inspect(other)}"
  end
end
