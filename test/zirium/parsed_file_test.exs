defmodule Zirium.ParsedFileTest do
  use ExUnit.Case, async: true

  import Zirium.TextHelpers

  alias Beaver.MLIR
  alias Zirium.{DialectRegistry, Document, LimitError, ParsedFile}

  doctest Zirium

  @source """
  // Größe
  func.func @f(%x: i32) -> i32 {
    %0 = k.add %x, %x {
      note = "größer" // why
    } : i32
    %1 = k.add %0, %0 : i32  %2 = arith.addi %1, %1 : i32
    return %2 : i32
  }
  """

  setup_all do: {:ok, registry: shapes(%{"k.add" => :binary_operands, "k.in" => :region_clauses})}

  defp summary(file),
    do: for(it <- ParsedFile.diagnostics(file), do: {it.kind, it.line, it.column})

  describe "parsing" do
    test "lists ops in source order with their text and regions", %{registry: registry} do
      source = """
      %r = u.if %c {flag} {
        k.add %a : i32 loc("x":1:2)
      } else { u.a
        return }
      "u.last"() : () -> ()
      """

      [branch, add, a, return, last] = ParsedFile.operations(parse(source, registry))

      assert Enum.map([branch, add, a, return, last], &{&1.name, &1.recovered?}) ==
               [
                 {"u.if", true},
                 {"k.add", true},
                 {"u.a", true},
                 {"func.return", false},
                 {"u.last", false}
               ]

      assert Enum.map(branch.regions, & &1.operations) == [[add], [a, return]]
      assert {add.text, add.line, add.column} == {~s[k.add %a : i32 loc("x":1:2)], 2, 3}
      assert binary_slice(source, branch.range) == branch.text
      assert binary_slice(source, List.last(branch.regions).range) == "{ u.a\n  return }"
    end

    test "goes on after errors, and says where they are", %{registry: registry} do
      file =
        parse(
          ~s[u.a (%x\n%0 = k.add %x : i32\n) 12\n"u.b"(%x)\nu.c "open\n%1 = k.add %0, %0 : i32\nk.in {],
          registry
        )

      assert Enum.map(ParsedFile.operations(file), & &1.name) == ~w(u.a k.add u.b u.c k.add k.in)

      assert summary(file) == [
               {:unknown_operation, 1, 1},
               {:syntax, 1, 5},
               {:mismatch, 2, 15},
               {:syntax, 3, 1},
               {:syntax, 5, 1},
               {:unknown_operation, 5, 1},
               {:syntax, 5, 5},
               {:syntax, 7, 6}
             ]
    end

    test "a short text cannot ask for endless results" do
      file = Zirium.parse_text!("%r:4000000000 = u.a")
      assert {:ok, %{diagnostics: [%{message: message}]}} = ParsedFile.lower_best_effort(file)
      assert message =~ "more results"
    end

    test "keeps any bytes" do
      for seed <- 1..50 do
        {bytes, _state} = :rand.bytes_s(seed * 7, :rand.seed_s(:exsss, seed))
        file = Zirium.parse_text!(bytes)
        assert ParsedFile.original_bytes(ParsedFile.apply_text_edits!(file, [])) == bytes
        assert {:ok, %Document{complete?: false}} = ParsedFile.lower_best_effort(file)
      end
    end

    test "reads files as people save them", %{registry: registry} do
      clean = canonical(@source, registry)

      positions = fn text ->
        for op <- ParsedFile.operations(parse(text, registry)), do: {op.name, op.line}
      end

      for text <- [
            "\uFEFF" <> @source,
            String.replace(@source, "\n", "\r\n"),
            String.replace(@source, "\n", "\r"),
            String.replace(@source, "  ", "\t"),
            String.trim_trailing(@source),
            String.replace(@source, "Größe", <<"Gr", 0xF6, 0xDF, "e">>)
          ] do
        assert parse(text, registry).original_bytes == text
        assert canonical(text, registry) == clean
        assert positions.(text) == positions.(@source)
      end
    end

    test "names an encoding that it does not read", %{registry: registry} do
      for {text, cause} <- [
            {:unicode.characters_to_binary("\uFEFF" <> @source, :utf8, {:utf16, :little}),
             "UTF-16"},
            {:unicode.characters_to_binary(@source, :utf8, {:utf16, :big}), "UTF-16"},
            {:unicode.characters_to_binary(@source, :utf8, :latin1),
             "4:12: error: this is not UTF-8"},
            {MLIR.Bytecode.write!(lower("", registry).module), "bytecode"}
          ] do
        assert {:error, [error]} = ParsedFile.lower_strict(parse(text, registry))
        assert to_string(error) =~ cause
      end
    end

    test "fails only beyond a limit", %{registry: registry} do
      nested = &(String.duplicate("k.in {\n", &1) <> String.duplicate("}\n", &1))
      assert round_trip(nested.(1500), registry) =~ String.duplicate(" ", 3000) <> "k.in {"
      assert {:ok, _} = Zirium.parse_text(nested.(3), max_depth: 3, max_bytes: 27)

      assert {:error, %LimitError{limit: :max_depth}} =
               Zirium.parse_text(nested.(4), max_depth: 3)

      assert {:error, %LimitError{limit: :max_depth}} = Zirium.parse_text(nested.(100_000))

      assert_raise LimitError, ~r/27 bytes.*26/, fn ->
        Zirium.parse_text!(nested.(3), max_bytes: 26)
      end

      deep_type =
        ~s["u.a"() : () -> #{String.duplicate("tuple<", 9999)}#{String.duplicate(">", 9999)}]

      assert {:error, [error]} = ParsedFile.lower_strict(parse(deep_type, registry))
      assert error.message =~ "max_nesting"
    end

    @tag :tmp_dir
    test "parse_file names the file", %{tmp_dir: dir} do
      path = Path.join(dir, "a.mlir")
      assert {:error, %File.Error{reason: :enoent}} = Zirium.parse_file(path)
      File.write!(path, "u.a")

      assert [%{file: ^path, severity: :warning}] =
               ParsedFile.diagnostics(Zirium.parse_file!(path, max_bytes: 3))

      assert {:error, %LimitError{limit: :max_bytes}} = Zirium.parse_file(path, max_bytes: 2)
    end
  end

  describe "formatting" do
    test "evens out spacing and keeps comments", %{registry: registry} do
      messy = """
      \r

        // top\t
      #m=affine_map<(d0)->(d0)>
      module{func.func @f( %x:i32 )->i32{ // opens


      %0=k.add %x ,%x{a=1,b=[ 1,2 ]}:i32 cf.br ^next
            ^next: u.long %0,
      %0 [0:2] {
                   // inside
      }
      return %0:i32}}
      // end
      """

      expected = """
      // top
      #m = affine_map<(d0)->(d0)>
      module {
          func.func @f(%x: i32) -> i32 { // opens

              %0 = k.add %x, %x{a = 1, b = [1, 2]} : i32
              cf.br ^next
          ^next:
              u.long %0,
                  %0 [0:2] {
                  // inside
              }
              return %0 : i32
          }
      }
      // end
      """

      assert ParsedFile.formatted_bytes(parse(messy, registry), indent: 4) == expected
      assert ParsedFile.formatted_bytes(parse(expected, registry), indent: 4) == expected
    end

    test "refuses an indent out of range" do
      for indent <- [0, 257] do
        assert_raise ArgumentError, ~r/1 to 256/, fn ->
          ParsedFile.formatted_bytes(Zirium.parse_text!(""), indent: indent)
        end
      end
    end
  end

  describe "text edits" do
    test "apply together, and the result is parsed with the same registry", %{registry: registry} do
      file = parse("u.a\nu.b\n", registry)
      [first, _second] = ParsedFile.operations(file)

      edited =
        ParsedFile.apply_text_edits!(file, [{8, 8, ["ret", "urn"]}, {first.range, "k.in {}"}])

      assert edited.original_bytes == "k.in {}\nu.b\nreturn"
      assert recovered(edited) == ["u.b"]
      assert file.original_bytes == "u.a\nu.b\n"
    end

    test "must be inside the file and apart" do
      file = Zirium.parse_text!("u.a", max_bytes: 4)

      for {edits, cause} <- [
            {[{0, 2, ""}, {1, 3, ""}], "overlap"},
            {[{2, 9, ""}], "outside"},
            {[{2, 1, ""}], "outside"},
            {[:all], "an edit is"},
            {[{0, 0, "long"}], "max_bytes"}
          ] do
        assert {:error, error} = ParsedFile.apply_text_edits(file, edits)
        assert Exception.message(error) =~ cause
      end
    end
  end

  describe "lowering" do
    test "gives every op the position that it has in the file", %{registry: registry} do
      ops = Document.query!(lower(@source, registry), "")

      expected =
        for op <- ParsedFile.operations(parse(@source, registry)),
            do: "in.mlir:#{op.line}:#{op.column}"

      assert Enum.map(ops, &to_string(MLIR.Operation.location(&1))) == expected
      assert "in.mlir:6:33" in expected
    end

    test "reports MLIR's errors at their place in the file", %{registry: registry} do
      for {from, to, place} <- [
            {~s("größer"), "#nowhere", "4:20"},
            {"%0, %0 : i32", "%0, %0 : tensor<?>", "6:31"},
            {"addi %1, %1", "addi %1, %9", "6:48"}
          ] do
        assert {:error, [error]} =
                 ParsedFile.lower_strict(parse(String.replace(@source, from, to), registry))

        assert MLIR.Diagnostic.format([error]) =~ "at in.mlir:#{place}: "
      end
    end

    test "uses a given context, and allows unregistered dialects only if it must", %{
      registry: registry
    } do
      ctx = MLIR.Context.create()
      unregistered = fn -> elem(MLIR.Module.create(~s["u.a"() : () -> ()], ctx: ctx), 0) end

      assert MLIR.equal?(
               MLIR.context(
                 ParsedFile.lower_strict!(parse("module {}", registry), ctx: ctx).module
               ),
               ctx
             )

      assert {:error, _} =
               ParsedFile.lower_strict(parse("%0 = k.add %a, %a : i32", registry), ctx: ctx)

      assert unregistered.() == :error
      assert {:ok, _} = ParsedFile.lower_strict(parse(@source, registry), ctx: ctx)
      assert unregistered.() == :ok
    end

    test "best effort puts placeholders for what it cannot lower" do
      source = """
      func.func @f(%x: i32) -> i64 {
        %wide = u.widen %x by 2 : i32
        %r = u.loop %i = %wide {
          %next = arith.addi %i, %i : i64
          u.yield %next
        }
        %bad = arith.addi %x : i32
        ???
        return %wide : i64
      }
      """

      {:ok, document} = ParsedFile.lower_best_effort(parse(source, DialectRegistry.baseline()))
      refute Document.complete?(document)

      assert Enum.map(document.diagnostics, &{&1.kind, &1.line}) ==
               [unknown_operation: 2, unknown_operation: 3, unknown_operation: 5, lowering: 7]

      assert Document.query!(document, "names") ==
               ~w(func.func u.widen u.loop arith.addi u.yield arith.addi func.return)

      assert Document.canonical_bytes(document) =~
               ~s["u.widen"(%arg0) {zirium.recovered = "%x by 2 : i32"} : (i32) -> i64]

      assert Document.verify_semantics(document) == {:error, document.diagnostics}
      assert Document.preserving_bytes(document) == source
    end

    test "best effort is complete when nothing is wrong", %{registry: registry} do
      assert {:ok, %Document{complete?: true, diagnostics: []}} =
               ParsedFile.lower_best_effort(parse(@source, registry))
    end
  end
end
