defmodule Zirium.QueryTest do
  use ExUnit.Case

  import ExUnit.CaptureIO
  import Zirium.TextHelpers

  alias Zirium.{DialectRegistry, Document, ParsedFile, QueryError}

  @registry ~s({"presets": ["baseline"], "builtins": [], "operation_shapes": [
    {"name": "k.fn", "shape": "func_like"},
    {"name": "k.run", "shape": "call_like", "callee_attribute": "target"}]})

  @source """
  k.fn @leaf() {
    "k.work"() {cost = 2.5, tag = "hot"} : () -> ()
  }
  k.fn @unused()
  func.func @main(%x: i32) -> i32 {
    %two = arith.constant 2 : i32
    %three = arith.constant 3 : i32
    %sum = arith.addi %x, %two : i32
    k.run @leaf(%sum) : (i32) -> ()
    return %three : i32
  }
  """

  describe "Document.query" do
    setup do: {:ok, document: lower(@source, DialectRegistry.from_config!(@registry))}

    for {query, names} <- [
          {~s[filter(dialect("k") and not op("k.fn"))], ~w(k.work k.run)},
          {~s[filter(op("k.run") or op("k.work") and attr("missing"))], ~w(k.run)},
          {~s[filter((op("k.run") or op("k.work")) and attr("tag"))], ~w(k.work)},
          {~s[filter(attr("tag", "hot") and attr("cost", 2.5))], ~w(k.work)},
          {~s[filter(attr("target", "leaf") or attr("tag", "cold"))], ~w(k.run)},
          {~s[filter(attr("value", 3)) | users], ~w(func.return)},
          {~s[filter(op("arith.addi")) | defs], ~w(arith.constant)},
          {~s[filter(op("k.fn")) | children], ~w(k.work)},
          {~s[filter(op("k.fn")) | subtree], ~w(k.fn k.work k.fn)},
          {~s[filter(op("k.run")) | reachable], ~w(k.fn k.work k.run)},
          {~s[filter(op("k.run")) # a comment\n| closure],
           ~w(k.fn k.work arith.constant arith.addi k.run)},
          {~s[filter(op("builtin.module"))], []}
        ] do
      test query, %{document: document} do
        assert Document.query!(document, unquote(query) <> " | names") == unquote(names)

        assert Enum.map(Document.query!(document, unquote(query)), &Beaver.MLIR.Operation.name/1) ==
                 unquote(names)
      end
    end

    test "counts, tallies and writes JSON", %{document: document} do
      assert Document.query(document, "count") == {:ok, 9}
      arith = ~s[filter(dialect("arith"))]

      assert Document.query!(document, arith <> " | names | tally") == %{
               "arith.addi" => 1,
               "arith.constant" => 2
             }

      assert Document.query!(document, arith <> " | tally | json") ==
               ~s({\n  "arith.addi": 1,\n  "arith.constant": 2\n})

      json = Document.query!(document, ~s[filter(op("k.run")) | json])

      assert String.replace(json, ~r/\s/, "") ==
               ~s([{"attributes":{"target":"@leaf"},"name":"k.run","operand_types":["i32"],"recovered":false,"regions":0,"result_types":[]}])
    end

    test "a mistake has a position", %{document: document} do
      for {query, column, cause} <- [
            {"names | user", 9, "expected a stage (filter, children"},
            {"count | names", 9, "cannot take"},
            {"filter(op(k))", 11, "double quotes"},
            {"names |", 8, "the query ends"},
            {"filter(" <> String.duplicate("not ", 9999), 264, "nest at most"}
          ] do
        assert {:error, %QueryError{line: 1, column: ^column} = error} =
                 Document.query(document, query)

        assert error.message =~ cause
      end
    end

    test "a symbol that an unregistered op mentions is not silently passed over" do
      document = lower(~s["u.jump"() {to = @f} : () -> ()], DialectRegistry.core())
      assert_raise QueryError, ~r/mentions @f/, fn -> Document.query!(document, "closure") end
    end

    test "recovered ops can be selected and counted, but not followed" do
      {:ok, document} = ParsedFile.lower_best_effort(parse(@source, DialectRegistry.empty()))
      assert Document.query!(document, ~s[filter(op("func.func")) | children | count]) == 5
      assert Document.query!(document, ~s[filter(op("arith.addi")) | users | names]) == ["k.run"]
      assert_raise QueryError, ~r/was recovered/, fn -> Document.query!(document, "closure") end
    end
  end

  describe "mix zirium.query" do
    @describetag :tmp_dir

    setup %{tmp_dir: dir} do
      files = [
        {"in.mlir", @source},
        {"-odd.mlir", "u.a\n"},
        {"k.json", @registry},
        {"q", "\uFEFFcount\r\n"},
        {"root.json", ~s({"imports": ["k.json"], "builtins": [], "operation_shapes": []})}
      ]

      for {name, text} <- files, do: File.write!(Path.join(dir, name), text)
      :ok
    end

    defp run(%{tmp_dir: dir}, argv, input \\ "") do
      capture_io([input: input, capture_prompt: false], fn ->
        File.cd!(dir, fn -> Mix.Tasks.Zirium.Query.run(argv) end)
      end)
    end

    defp refusal(context, argv, input \\ "") do
      {error, printed} =
        with_io([input: input], fn ->
          assert_raise Mix.Error, fn ->
            File.cd!(context.tmp_dir, fn -> Mix.Tasks.Zirium.Query.run(argv) end)
          end
        end)

      assert printed == ""
      error.message
    end

    test "prints ops as the source has them", context do
      query = ~s[filter(attr("sym_name", "leaf") or op("k.work") or op("k.run"))]

      assert run(context, [query, "--registry", "root.json", "in.mlir", "--preset", "scf"]) == """
             k.fn @leaf() {
               "k.work"() {cost = 2.5, tag = "hot"} : () -> ()
             }
             k.run @leaf(%sum) : (i32) -> ()
             """
    end

    test "reads a query file, several inputs and standard input", context do
      assert run(context, ~w(-f q in.mlir -- -odd.mlir)) == "9\n1\n"
      assert run(context, ["tally"], ~s[u.a "é"\nu.a\nu.b]) == "2 u.a\n1 u.b\n"
      assert run(context, ["--list-presets"]) =~ "\nstablehlo\n"
    end

    test "a registry replaces the baseline", context do
      query = ~s[filter(attr("zirium.recovered")) | count]
      assert run(context, [query, "in.mlir"]) == "3\n"
      assert run(context, [query, "in.mlir", "--preset", "core"]) == "6\n"
    end

    test "prints nothing after an error", context do
      for limit <- ~w(depth files edges bytes) do
        assert refusal(context, ~w(count in.mlir --registry root.json --max-registry-#{limit} 0)) =~
                 "max_#{limit}"
      end

      assert refusal(context, ~w(count gone.mlir --registry gone.json)) =~ "gone.json"
      assert refusal(context, ~w(count in.mlir --preset nope)) =~ "unknown preset"
      assert refusal(context, ~w(count in.mlir gone.mlir)) =~ "gone.mlir"
      assert refusal(context, ~w(count in.mlir --max-file-bytes 9)) =~ "max_bytes"
      assert refusal(context, ~w(cont in.mlir)) =~ "expected a stage"
      assert refusal(context, ~w(count --wrong)) =~ "--wrong"
      assert refusal(context, []) =~ "expected a query"
      assert refusal(context, ["count"], "u.a\n]") =~ "<stdin>:2:1: error"
      assert refusal(context, ["count"], ~s[u.a "open]) =~ "1:5: error: this string is not closed"
      assert refusal(context, ["count"], "u.a {\n u.b (\n}") =~ "2:6: error: this bracket is not"
      assert refusal(context, ["count"], "u.a;") =~ "1:4: error: this begins no token"
      assert refusal(context, ["json"], ~s["u.a"(%x) : (i1) -> ()]) =~ "undeclared SSA value"
    end

    test "answers a structural query on text that MLIR refuses", context do
      source = """
      u.unit @top(in %a: memref<4x!u.t>, in %b: i8 within [%a]) {
        %0 = u.place @p(x: %a: i8) -> (y: i8)
        %1 = arith.addi %0, %missing : f32
        u.rows {
          %0, %1
        }
      }
      """

      for registry <- [[], ~w(--preset arith)] do
        ask = &run(context, [&1 | registry], source)
        assert ask.("count") == "4\n"
        assert ask.(~s[filter(op("u.place")) | users | names]) == "arith.addi\nu.rows\n"
        assert ask.(~s[filter(op("u.unit")) | children | count | json]) == "3\n"
        assert ask.(~s[filter(dialect("arith"))]) == "%1 = arith.addi %0, %missing : f32\n"
      end

      warning =
        capture_io(:stderr, fn -> assert run(context, ["count"], "u.a\n%x = 5") == "1\n" end)

      assert warning =~ "<stdin>:2:1: warning: expected"
    end

    test "counts the ops that a registry's syntax implies", context do
      source = "%c = u.c : i1\nscf.if %c {\n}"
      assert run(context, ~w(names --preset scf), source) == "u.c\nscf.if\nscf.yield\n"
      assert run(context, ~w(names), source) == "u.c\nscf.if\n"
    end

    test "reads each part of a split file alone", context do
      source = "!t = i8\nu.a\n// -----\n!t = f32\nu.a\nu.b"
      assert run(context, ~w(--split-input-file count), source) == "1\n// -----\n2\n"
      assert run(context, ~w(count --split-input-file=//+), "u.a\n//+\n") == "1\n//+\n0\n"

      assert refusal(context, ~w(count --split-input-file), source <> " ]") =~
               "<stdin>:6:5: error"
    end
  end
end
