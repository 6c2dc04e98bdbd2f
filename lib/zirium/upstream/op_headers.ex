defmodule Zirium.Upstream.OpHeaders do
  @moduledoc false
  # Reads the installed MLIR's ops from the headers that mlir-tblgen generated for it. That takes
  # a fraction of the time that running mlir-tblgen on every dialect would.

  @type cardinality :: :single | :optional | :variadic
  @type op :: %{
          name: String.t(),
          summary: String.t() | nil,
          operands: [{String.t(), cardinality()}],
          segmented?: boolean(),
          attributes: [String.t()]
        }

  @spec read(Path.t()) :: [op()]
  def read(include_dir) do
    include_dir
    |> headers()
    |> Task.async_stream(&(&1 |> File.read!() |> parse()), timeout: :infinity)
    |> Enum.flat_map(fn {:ok, ops} -> ops end)
    |> Enum.sort_by(& &1.name)
  end

  defp headers(include_dir) do
    for path <- :filelib.wildcard(~c"mlir/{IR,Dialect}/**/*.h.inc", to_charlist(include_dir)),
        do: Path.join(include_dir, path)
  end

  # Each op has an adaptor class, which lists its operands, and then a class of its own.
  defp parse(header) do
    case :binary.split(header, "GenericAdaptor : public detail::", [:global]) do
      [_no_ops] ->
        []

      [preamble | ops] ->
        summaries = summaries(preamble)
        Enum.map(ops, &parse_op(&1, summaries))
    end
  end

  defp summaries(preamble) do
    for [_, summary, class] <-
          Regex.scan(~r{^/// (.*)\n(?:///.*\n)*+class (\w+);}m, preamble),
        into: %{},
        do: {class, String.trim(summary)}
  end

  defp parse_op(text, summaries) do
    [class, _] = :binary.split(text, "GenericAdaptorBase")
    [adaptor, rest] = :binary.split(text, "\nprivate:")
    [declaration, rest] = :binary.split(rest, " getOperationName() {")
    [_, name | _] = String.split(rest, "\"", parts: 3)

    %{
      name: :binary.copy(name),
      summary: summaries[class],
      operands: operands(adaptor),
      segmented?: String.contains?(declaration, "OpTrait::AttrSizedOperandSegments"),
      attributes: attributes(declaration)
    }
  end

  defp operands(adaptor) do
    getter = ~r/^  (\S+) get\w+\(\) \{\n    (return|auto) .*getODSOperands\((\d+)\)/m

    cardinalities =
      for [_, type, statement, index] <- Regex.scan(getter, adaptor), into: %{} do
        {index, cardinality(type, statement)}
      end

    for [_, name, index] <- Regex.scan(~r/int odsIndex_(\w+) = (\d+);/, adaptor) do
      {:binary.copy(name), Map.fetch!(cardinalities, index)}
    end
  end

  defp cardinality("ValueT", "return"), do: :single
  defp cardinality("ValueT", "auto"), do: :optional
  defp cardinality(_range, _statement), do: :variadic

  defp attributes(declaration) do
    for [_, name] <- Regex.scan(~r/::llvm::StringRef\("(\w+)"\)/, declaration),
        name not in ["operandSegmentSizes", "resultSegmentSizes"],
        uniq: true,
        do: :binary.copy(name)
  end
end
