defmodule Zirium.ReleasedTest do
  # Holds each release to its promises: its functions stay, and what it stored opens whole.
  #
  # A release is one folder of test/fixtures/released, whose files never change. Their names say
  # what they are. `X.generic.mlir` is what `X.mlirbc` holds, or `X.mlir` in a registry's syntax.
  use ExUnit.Case, async: true

  alias Beaver.MLIR
  alias Zirium.{DialectRegistry, Document, ParsedFile}
  alias Mix.Zirium.OutDir.Manifest

  for release <- Path.wildcard("test/fixtures/released/*"),
      path <- Path.wildcard("#{release}/**", match_dot: true),
      File.regular?(path) do
    test Path.relative_to(path, "test/fixtures/released") do
      check(kind(unquote(Path.relative_to(path, release))), unquote(path), unquote(release))
    end
  end

  defp kind(name) do
    kinds = [
      api: ~r/\Aapi\.txt\z/,
      fingerprints: ~r/\/\.zirium-fingerprints\z/,
      output: ~r/\//,
      irdl: ~r/\.irdl\.mlir\z/,
      registry: ~r/\.registry\.json\z/,
      generic: ~r/\.generic\.mlir\z/,
      bytecode: ~r/\.mlirbc\z/,
      custom: ~r/\.mlir\z/
    ]

    Enum.find_value(kinds, fn {kind, pattern} -> name =~ pattern && kind end) ||
      flunk("nothing checks a file such as #{name}")
  end

  defp check(:api, path, _release) do
    assert [_ | _] = entries = String.split(File.read!(path), "\n", trim: true)
    assert Enum.reject(entries, &exported?/1) == []
  end

  defp check(:irdl, path, _release) do
    ctx = MLIR.Context.create(allow_unregistered: true)
    schema = MLIR.Module.create!(File.read!(path), ctx: ctx)
    assert {:ok, [dialect]} = MLIR.IRDL.load_file(ctx, path)
    assert [_ | _] = definitions = MLIR.Operation.descendants(schema, "irdl.operation")

    for op <- definitions, name = "#{dialect}.#{MLIR.Attribute.value(op[:sym_name])}" do
      assert MLIR.Context.registered?(ctx, name)
      pure? = to_string(op["zirium.traits"]) =~ ~s("pure")

      assert MLIR.Context.implements_interface?(ctx, name, :conditionally_speculatable) or
               not pure?

      assert {:error, _wrong_signature} = MLIR.Module.create(~s|"#{name}"() : () -> ()|, ctx: ctx)
    end
  end

  defp check(:registry, path, _release) do
    stored = for [_, name] <- Regex.scan(~r/"name": "(.*?)"/, File.read!(path)), do: name
    assert [_ | _] = stored
    assert stored -- DialectRegistry.operation_names(DialectRegistry.from_file!(path)) == []
  end

  defp check(:generic, path, release), do: assert(generic(read(path, release)) == trimmed(path))

  defp check(:bytecode, path, release),
    do: assert(generic(read(path, release)) == trimmed(Path.rootname(path) <> ".generic.mlir"))

  defp check(:custom, path, release) do
    ctx = MLIR.Context.create()
    stored = DialectRegistry.from_file!(Path.wildcard("#{release}/*.registry.json"))
    file = Zirium.parse_file!(path, registry: DialectRegistry.with_ops_of(stored, ctx))
    document = ParsedFile.lower_strict!(file, ctx: ctx)
    assert generic(document.module) == trimmed(Path.rootname(path) <> ".generic.mlir")
    assert Document.preserving_bytes(document) == File.read!(path)
  end

  defp check(:fingerprints, path, _release) do
    folder = Path.dirname(path)
    assert {:ok, manifest} = Manifest.read(folder)

    digests =
      for output <- Path.wildcard("#{folder}/**"), File.regular?(output), into: %{} do
        {Path.relative_to(output, folder),
         Base.encode16(:erlang.md5(File.read!(output)), case: :lower)}
      end

    assert Map.new(manifest, fn {name, {_input, output}} -> {name, output} end) == digests
  end

  defp check(:output, path, release),
    do: assert(String.trim(MLIR.to_string(read(path, release))) == trimmed(path))

  defp exported?(entry) do
    [_, module, name, arity | macro] = Regex.run(~r/\A([\w.]+)\.([^.]+)\/(\d+)( macro)?\z/, entry)
    module = Module.concat([module])
    exported? = if macro == [], do: &function_exported?/3, else: &macro_exported?/3

    Code.ensure_loaded?(module) and
      exported?.(module, String.to_atom(name), String.to_integer(arity))
  end

  defp read(path, release) do
    ctx = MLIR.Context.create()

    for irdl <- Path.wildcard("#{release}/*.irdl.mlir"),
        do: {:ok, _} = MLIR.IRDL.load_file(ctx, irdl)

    MLIR.Module.create!(File.read!(path), ctx: ctx)
  end

  defp generic(module), do: String.trim(MLIR.to_string(module, generic: true))
  defp trimmed(path), do: String.trim(File.read!(path))
end
