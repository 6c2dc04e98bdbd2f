defmodule Zirium.FormatCasesTest do
  use ExUnit.Case, async: true

  import Zirium.TextHelpers

  alias Zirium.{DialectRegistry, ParsedFile}

  {cases, _binding} = Code.eval_file("test/fixtures/formats/cases.exs")

  for %{name: name} = example <- cases do
    test name, do: check(unquote(Macro.escape(example)))
  end

  # The cause of an error is a part of its message.
  defp check(%{expect: {:registry_error, cause}, registry: json}) do
    assert {:error, %DialectRegistry.Error{} = error} = DialectRegistry.from_config(json)
    assert Exception.message(error) =~ cause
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

      {:lowering_error, cause} ->
        assert ParsedFile.diagnostics(file) == []
        assert {:error, [%{kind: :lowering} = error]} = ParsedFile.lower_strict(file)
        assert error.message =~ cause
    end
  end
end
