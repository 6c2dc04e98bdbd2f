defmodule Zirium.ManyErrorsTest do
  # A file with many errors is searched in excerpts, and one with a single error is not. So the
  # second is the measure for the first.
  use ExUnit.Case, async: true

  import Zirium.TextHelpers

  alias Zirium.{DialectRegistry, Document, ParsedFile}

  # More than lowering would try the whole file for.
  @many 2_100

  # `N` becomes a number. `%a` and `%far` are of type i32.
  @faults [
    "the type of an argument": "%wN = arith.addi %a, %a : i64",
    "the type of a distant result": "%wN = arith.addi %far, %far : i64",
    "syntax that MLIR reads": "%wN = arith.addi %a : i32",
    "an undefined value": "%wN = arith.addi %noneN, %noneN : i32",
    "a value defined again": "%far = arith.constant 1 : i32",
    "an undefined block": "cf.br ^noneN\n^nextN:",
    "an undefined alias": ~s["u.op"() {k = #noneN} : () -> ()],
    "an undefined location": ~s["u.op"() : () -> () loc(#noneN)],
    "a type behind an alias": "%wN = arith.addi %a, %a : !wide",
    "a registered format": "%wN = u.neg %a : i64",
    "the operand of an op with regions": ~s["u.op"(%a) ({ "u.end"() : () -> () }) : (i64) -> ()],
    "a guess at a type": "%wN = u.unknown %a\n%uN = arith.addi %wN, %wN : i8"
  ]

  setup_all do
    registry =
      DialectRegistry.merge!(presets(~w(arith cf scf)), shapes(%{"u.neg" => :unary_operand}))

    %{registry: registry}
  end

  defp numbered(text, count),
    do: Enum.map_join(1..count, "\n", &String.replace(text, "N", "#{&1}"))

  defp file(body), do: "!long = i64\n!wide = !long\n" <> body

  defp function(body) do
    """
    func.func @fN(%a: i32) {
      %far = scf.execute_region -> i32 { scf.yield %a : i32 }
      cf.br ^body
    ^body:
      #{body}
      cf.br ^body
    }\
    """
  end

  # Each diagnostic as the text that it points at, and the ops with whether they are placeholders.
  defp outcome(source, registry) do
    {:ok, document} = ParsedFile.lower_best_effort(parse(source, registry))
    lines = source |> String.split("\n") |> List.to_tuple()
    plain = &String.replace(&1, ~r/(?<=%w|%u|none|next)\d+/, "")

    findings =
      for %{line: line, column: column, message: message} <- document.diagnostics do
        before = lines |> elem(line - 1) |> binary_part(0, column - 1)
        {plain.(String.trim_leading(before)), plain.(message)}
      end

    placeholders = Document.query!(document, ~s[filter(attr("zirium.recovered")) | tally])
    {Enum.frequencies(findings), placeholders, Document.query!(document, "tally")}
  end

  defp times(counts, factor), do: Map.new(counts, fn {key, count} -> {key, count * factor} end)

  for {name, fault} <- @faults do
    test "#{name}, in each of many functions and many times in one", %{registry: registry} do
      fault = unquote(fault)
      {findings, placeholders, ops} = outcome(file(numbered(function(fault), 1)), registry)
      assert findings != %{}
      {findings, placeholders} = {times(findings, @many), times(placeholders, @many)}

      assert outcome(file(numbered(function(fault), @many)), registry) ==
               {findings, placeholders, times(ops, @many)}

      assert {^findings, ^placeholders, _ops} =
               outcome(file(numbered(function(numbered(fault, @many)), 1)), registry)
    end
  end

  test "many aliases that MLIR refuses", %{registry: registry} do
    source = numbered("!tN = tensor<1xnone>", @many) <> "\nfunc.func private @f()"
    assert {findings, %{}, %{"func.func" => 1}} = outcome(source, registry)
    assert Enum.sum(Map.values(findings)) == @many
  end

  test "strict lowering corrects any number of guesses" do
    registry = shapes(%{"u.use" => :region_clauses})
    registry = DialectRegistry.merge!(registry, presets(~w(arith)))
    body = numbered("%cN = arith.cmpi eq, %a, %a : i32\nu.use %cN", @many)
    printed = canonical("func.func @f(%a: i32) {\n#{body}\nreturn\n}", registry)
    assert length(:binary.matches(printed, "(i1) -> ()")) == @many
  end

  test "errors elsewhere cost a sound program nothing" do
    registry = presets(~w(arith cf scf memref linalg tensor affine))

    program = """
    #id = affine_map<(i) -> (i)>
    #maps = [#id, #id]
    !row = tensor<4xf32>
    func.func @gN(%t: !row, %n: index, %m: memref<?xf32>) -> !row {
      %zero = arith.constant 0 : index
      %sum:2 = scf.for %i = %zero to %n step %n iter_args(%x = %t, %k = %n) -> (!row, index) {
        %y = linalg.generic {indexing_maps = #maps, iterator_types = ["parallel"]}
            ins(%x : !row) outs(%t : !row) {
        ^bb0(%in: f32, %out: f32):
          #{numbered("%sN = arith.addf %in, %out : f32", 20)}
          linalg.yield %s1 : f32
        } -> !row
        %p = arith.cmpi eq, %i, %k : index
        %z = scf.if %p -> index {
          #{numbered("%sN = arith.addi %i, %k : index", 20)}
          scf.yield %s1 : index
        } else {
          #{numbered("%sN = arith.xori %p, %p : i1", 20)}
          scf.yield %k : index
        }
        #{numbered("%eN = tensor.extract %y[%z] : !row", 20)}
        scf.yield %y, %z : !row, index
      }
      cf.br ^late
    ^early(%v: f32):
      #{numbered("memref.store %loaded, %m[%sum#1] : memref<?xf32>", 20)}
      return %sum#0 : !row loc(#end)
    ^late:
      %loaded = affine.load %m[0] : memref<?xf32>
      cf.br ^early(%loaded : f32)
    }
    #end = loc("row.py":1:2)
    """

    sound = Document.query!(lower(program, registry), "count")

    # Each count puts the excerpts' edges elsewhere.
    for count <- 8..24 do
      wrong = numbered("%wN = arith.addi %w0 : i32", count)
      {:ok, document} = ParsedFile.lower_best_effort(parse(wrong <> "\n" <> program, registry))
      assert Enum.map(document.diagnostics, & &1.line) == Enum.to_list(1..count)
      assert Document.query!(document, "count") == sound + count
    end
  end
end
