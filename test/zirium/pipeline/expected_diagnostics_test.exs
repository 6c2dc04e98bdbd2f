defmodule Zirium.Pipeline.ExpectedDiagnosticsTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR
  alias Zirium.Pipeline.{ExpectedDiagnostics, SourceReport, SplitInput}

  @bad "func.func @f(%a: i32) { return %a : i32 }"

  defp problems(source) do
    {:error, found} = MLIR.Module.create(source, ctx: MLIR.Context.create(), file: "t.mlir")
    problems = ExpectedDiagnostics.check(SourceReport.detach(found), source, "t.mlir")
    for it <- problems, do: {it.line, it.message}
  end

  test "each way to point at a line" do
    for source <- [
          "#{@bad} // expected-error {{has 1 operands}}",
          "// expected-error @+2 {{has 1}}\r\n\r\n#{@bad}\r\n",
          "#{@bad}\n// expected-error@-1 {{has 1}}",
          "// expected-error @below {{has 1}}\n#{@bad}",
          "#{@bad}\n// expected-error-re @above {{has {{[0-9]+}} operands, but enclosing function (@f)}}"
        ] do
      assert problems(source) == []
    end
  end

  test "what is missing, unexpected or of another severity is reported" do
    assert [{1, "unexpected error: 'func.return'" <> _}, {2, missing}] =
             problems("#{@bad}\n// expected-error {{has 1}}")

    assert missing == ~s(expected error "has 1" was not produced)

    assert [{1, "'error' diagnostic emitted when expecting a 'note'"}, {1, "expected note" <> _}] =
             problems("#{@bad} // expected-note {{has 1}}")

    assert [{1, "invalid regex" <> _} | _] = problems("#{@bad} // expected-error-re {{a{{(}}}}")
    assert [{1, "found start of" <> _} | _] = problems("#{@bad} // expected-error-re {{a{{b}}")
  end

  test "the parts of a split source keep their lines" do
    {parts, [warning]} = SplitInput.split("a\n// -----\nb\n// ----\n", "t.mlir", "// -----")
    assert parts == [{"a\n", {1, 1}}, {"\nb\n// ----\n", {2, 9}}]
    assert {warning.line, warning.column} == {4, 7}
  end

  test "a report has colour on request, and cuts long lines and bad bytes" do
    source = String.duplicate("x", 5000) <> <<255>> <> String.duplicate("y", 5000)
    error = SourceReport.new(:error, "here", {"t", 1, 5001})

    [heading, line, caret, ""] =
      String.split(SourceReport.render([error], sources: %{"t" => source}), "\n")

    assert heading == "t:1:5001: error: here"
    assert byte_size(line) < 1000
    assert String.at(line, byte_size(caret) - 1) == "?"
    assert SourceReport.render([error], color: true) =~ "\e[1;31merror: \e[0m"
  end
end
