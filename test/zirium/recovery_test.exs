defmodule Zirium.RecoveryTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR
  alias Zirium.{ParsedFile, RandomText}

  @files String.to_integer(System.get_env("ZIRIUM_FILES", "200"))

  @tag timeout: :infinity
  test "an empty registry finds MLIR's own ops and nesting in 99.5% of printed files" do
    ctx = MLIR.Context.create(allow_unregistered: true)

    wrong =
      Enum.flat_map(1..@files, fn seed ->
        module = seed |> RandomText.generate() |> MLIR.Module.create!(ctx: ctx)
        {text, expected, found} = RandomText.recover(module)
        assert text =~ "func.func private @elsewhere"
        if found == expected, do: [], else: [{seed, text}]
      end)

    if System.get_env("ZIRIUM_FILES"), do: IO.puts("#{@files - length(wrong)} of #{@files}")

    assert length(wrong) <= @files * 0.005,
           inspect(Enum.take(wrong, 1), printable_limit: :infinity)
  end

  # Each op's name, with its regions after it in braces.
  defp outline(source) do
    file = Zirium.parse_text!(source)
    assert Enum.filter(ParsedFile.diagnostics(file), &(&1.severity == :error)) == []
    all = ParsedFile.operations(file)
    inner = for op <- all, region <- op.regions, child <- region.operations, do: child
    names(all -- inner)
  end

  defp names(ops) do
    Enum.map_join(ops, " ", fn op ->
      op.name <> Enum.map_join(op.regions, &"{#{names(&1.operations)}}")
    end)
  end

  for {what, cases} <- [
        "regions in brackets": [
          {"a.b [{\n c.d\n}, {\n e.f\n}]\ng.h", "a.b{c.d}{e.f} g.h"},
          {"a.b(then = {\n %0 = c.d\n}, [[{ e.f %0 }]])", "a.b{c.d}{e.f}"},
          {"a.b x = {\n^bb0:\n c.d\n}\n y = {}\ne.f", "a.b{c.d} e.f"},
          {~s(a.b [{"x"}, {}, {c.d}] <{e.f}>), "a.b"},
          {"a.b(%x: i8 { c.d }, %y: i8 {}) {\n e.f\n}", "a.b{e.f}"}
        ],
        "keywords in braces": [
          {"a.b {\n case 1 {\n c.d\n }\n default {\n e.f\n }\n}", "a.b{c.d}{e.f}"},
          {"a.b { case 1: { c.d %x } else { e.f %x } }", "a.b{c.d}{e.f}"},
          {"a.b {\n hot: {\n c.d\n }\n}", "a.b{c.d}"},
          {"a.b {top: 3, low: 4} : i8\na.b {\n top : i8\n low : i8\n}", "a.b a.b"},
          {"a.b {lanes(3)} {i8, i16} {%x = %y} {^p, ^q}", "a.b"},
          {"a.b {\n ro %x[%i for %n] : !a.t{%n},\n wo %y[%i for %n] : !a.t{%n}\n}", "a.b"},
          {"a.b {\n %x, %y\n %y, %x\n}", "a.b"},
          {"a.b {\n k = {\n c.d\n },\n l = 1\n}", "a.b"},
          {"a.b {\n do {\n c.d\n } while {\n e.f\n }\n}", "a.b{do{c.d}{e.f}}"}
        ],
        "names that end in a keyword": [
          {"a.b @no_attributes {\n c.d\n}", "a.b{c.d}"},
          {"a.b %attributes {\n c.d\n}\na.attributes {\n c.d\n}", "a.b{c.d} a.attributes{c.d}"},
          {"a.b attributes {\n c.d\n} {\n e.f\n}", "a.b{e.f}"}
        ],
        "wrapped lines": [
          {"a.b %c, ^p(%x : i8),\n  ^q(%x : i8) : i1\nc.d", "a.b c.d"},
          {"a.b(%c) ^p : (i1) -> ()\nc.d", "a.b c.d"},
          {"a.b\n  %i = 0 to 4\n  %j = max #m(%i)\n  %k = %i {\n c.d\n}", "a.b{c.d}"},
          {"a.b %x,\n  mode.fast : i8\nc.d", "a.b c.d"},
          {~s[a.b(%x) "fast"(%y) : i8], "a.b"}
        ]
      ] do
    test "#{what}" do
      for {source, expected} <- unquote(cases),
          do: assert({source, outline(source)} == {source, expected})
    end
  end
end
