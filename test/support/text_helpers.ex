defmodule Zirium.TextHelpers do
  @moduledoc "Short ways from text to a document and back, for tests."

  import ExUnit.Assertions

  alias Zirium.{DialectRegistry, Document, ParsedFile}

  def shapes(shapes),
    do: DialectRegistry.extend_operation_shapes!(DialectRegistry.baseline(), shapes)

  def presets(names),
    do: DialectRegistry.from_config!(%{presets: names, builtins: [], operation_shapes: []})

  def parse(source, registry), do: Zirium.parse_text!(source, registry: registry, file: "in.mlir")
  def lower(source, registry), do: source |> parse(registry) |> ParsedFile.lower_strict!()
  def canonical(source, registry), do: source |> lower(registry) |> Document.canonical_bytes()

  def recovered(file),
    do: for(%{recovered?: true} = op <- ParsedFile.operations(file), do: op.name)

  @doc "The custom form of the source, after checking that it reads back as the same IR."
  def round_trip(source, registry) do
    document = lower(source, registry)
    custom = Document.custom_bytes(document)
    assert canonical(custom, registry) == Document.canonical_bytes(document)
    custom
  end

  @doc "What `mlir-opt` prints in generic form, with its exit status."
  def mlir_opt_generic(text, flags \\ []) do
    path =
      Path.join(
        System.tmp_dir!(),
        "zirium-#{System.pid()}-#{System.unique_integer([:positive])}.mlir"
      )

    File.write!(path, text)
    flags = ["--allow-unregistered-dialect", "--mlir-print-op-generic" | flags]

    {printed, status} =
      System.cmd(Zirium.Runtime.Toolchain.tool!("mlir-opt"), [path | flags],
        stderr_to_stdout: true
      )

    File.rm!(path)
    {String.trim_trailing(printed) <> "\n", status}
  end
end
