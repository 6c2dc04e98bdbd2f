defmodule Zirium.FormatCasesTest do
  use ExUnit.Case, async: true

  import Zirium.TextHelpers

  alias Zirium.{DialectRegistry, ParsedFile}

  {cases, _binding} = Code.eval_file("test/fixtures/formats/cases.exs")

  for %{name: name} = example <- cases do
    test name, do: check(unquote(Macro.escape(example)))
  end

  defp check(%{expect: {:registry_error, _cause}, registry: json}) do
    assert {:error, %DialectRegistry.Error{}} = DialectRegistry.from_config(json)
  end

  defp check(%{expect: expect, registry: json, source: source}) do
    registry = DialectRegistry.from_config!(json)
    file = parse(source, registry)
    assert file.original_bytes == source

    case expect do
      {:generic, text} ->
        # One case calls a function that it does not define.
        unverified = ~w(--mlir-very-unsafe-disable-verifier-on-parsing --verify-each=false)

        ours =
          String.replace(
            canonical(source, registry),
            ~r/, zirium.clauses = ".*?"| \{zirium.clauses = ".*?"\}/,
            ""
          )

        assert mlir_opt_generic(text, unverified) == {ours, 0}
        round_trip(source, registry)

      {:recovered, names} ->
        assert recovered(file) == names
        assert {:error, [_ | _]} = ParsedFile.lower_strict(file)

      {:lowering_error, _cause} ->
        assert ParsedFile.diagnostics(file) == []
        assert {:error, [%{kind: :lowering}]} = ParsedFile.lower_strict(file)
    end
  end
end
