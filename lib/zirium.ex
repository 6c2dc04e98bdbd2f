defmodule Zirium do
  @moduledoc """
  Reads MLIR text, whether or not its dialects are built in.

  Parsing needs no context and loses nothing. An op whose syntax the registry does not know is
  recovered with its text and regions.

      iex> {:ok, file} = Zirium.parse_text(~s[%n = kiln.count "logs" : i32])
      iex> for op <- Zirium.ParsedFile.operations(file), do: {op.name, op.recovered?}
      [{"kiln.count", true}]

  `Zirium.DialectRegistry` describes syntax, `Zirium.ParsedFile` is the text, and
  `Zirium.Document` is the IR that it lowers to. The API for IR itself is `Beaver.MLIR`.
  """

  alias Beaver.Options
  alias Zirium.{DialectRegistry, LimitError, ParsedFile}
  alias Zirium.Runtime.{Native, Settings}

  @type option ::
          {:registry, DialectRegistry.t()}
          | {:file, String.t()}
          | {:max_bytes, non_neg_integer()}
          | {:max_depth, non_neg_integer()}

  @defaults [registry: nil, file: nil, max_bytes: nil, max_depth: nil]

  @doc """
  Parses any bytes. It fails only beyond a limit; other problems are the file's diagnostics.

  ## Options

    * `:registry` - the custom syntax to recognise (none)
    * `:file` - the name in diagnostics and locations (`"-"`)
    * `:max_bytes` - the largest input (the `:max_input_bytes` setting)
    * `:max_depth` - how deeply regions may nest (the `:max_nesting` setting)
  """
  @spec parse_text(binary(), [option()]) :: {:ok, ParsedFile.t()} | {:error, LimitError.t()}
  def parse_text(source, opts \\ []) do
    opts = Options.validate!(opts, @defaults, "parse_text")
    {name, registry} = {opts[:file] || "-", opts[:registry] || DialectRegistry.empty()}
    snapshot = DialectRegistry.snapshot(registry)

    with {:ok, ref} <-
           Native.file_parse(source, name, snapshot, max_bytes(opts), opts[:max_depth]) do
      {:ok, %ParsedFile{original_bytes: source, file: name, registry: registry, ref: ref}}
    end
  end

  @doc "Like `parse_text/2`, but raises `Zirium.LimitError`."
  @spec parse_text!(binary(), [option()]) :: ParsedFile.t()
  def parse_text!(source, opts \\ []), do: unwrap(parse_text(source, opts))

  @doc "Reads and parses a file, with the options of `parse_text/2`. `:file` defaults to the path."
  @spec parse_file(Path.t(), [option()]) ::
          {:ok, ParsedFile.t()} | {:error, LimitError.t() | Exception.t()}
  def parse_file(path, opts \\ []) do
    opts = Options.validate!(opts, @defaults, "parse_file")
    path = IO.chardata_to_string(path)

    with {:ok, source} <- read(path, max_bytes(opts)) do
      parse_text(source, Keyword.put(opts, :file, opts[:file] || path))
    end
  end

  @doc "Like `parse_file/2`, but raises `File.Error` or `Zirium.LimitError`."
  @spec parse_file!(Path.t(), [option()]) :: ParsedFile.t()
  def parse_file!(path, opts \\ []), do: unwrap(parse_file(path, opts))

  defp max_bytes(opts) do
    case opts[:max_bytes] || Settings.native().max_input_bytes do
      limit when is_integer(limit) and limit >= 0 -> limit
      other -> raise ArgumentError, ":max_bytes must be a byte count, got: #{inspect(other)}"
    end
  end

  defp read(path, limit) do
    case File.open(path, [:read, :raw], &read_within(&1, limit, [])) do
      {:ok, {:ok, source}} ->
        {:ok, source}

      {:ok, :too_large} ->
        message = "#{path} has more bytes than the limit of #{limit} (max_bytes)"
        {:error, %LimitError{limit: :max_bytes, message: message}}

      {:ok, {:error, reason}} ->
        {:error, %File.Error{action: "read file", path: path, reason: reason}}

      {:error, reason} ->
        {:error, %File.Error{action: "read file", path: path, reason: reason}}
    end
  end

  # In pieces, since a pipe does not say how much it holds.
  defp read_within(_device, left, _read) when left < 0, do: :too_large

  defp read_within(device, left, read) do
    case :file.read(device, min(left + 1, 1024 * 1024)) do
      {:ok, piece} -> read_within(device, left - byte_size(piece), [read, piece])
      :eof -> {:ok, IO.iodata_to_binary(read)}
      {:error, reason} -> {:error, reason}
    end
  end

  defp unwrap({:ok, file}), do: file
  defp unwrap({:error, exception}), do: raise(exception)
end
