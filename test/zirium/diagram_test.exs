defmodule Zirium.DiagramTest do
  use Zirium.Case, context: [allow_unregistered: true]

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Zirium.Diagram

  @moduletag :tmp_dir

  defmodule Yarn do
    use Beaver.Slang, name: "yarn"

    deftype skein(ply = base("#builtin.integer"))
  end

  defmodule Loom do
    use Beaver.Slang, name: "loom"

    deftype cloth(thread = Yarn.skein(any()))

    defop weave(warp = variadic(Yarn.skein(any())), weft = optional(shaped_of(Type.i1()))),
      results: [made: cloth(any())],
      attributes: [width: optional(any_of([base("#builtin.integer"), base("#builtin.string")]))],
      regions: [pattern: :any],
      traits: [:pure]
  end

  # What Graphviz drew: the texts of each node, and the arrows between nodes' first lines.
  defp drawn(subject, dir, opts \\ []) do
    path = Path.join(dir, "graph.dot")
    File.write!(path, Diagram.to_dot(subject, opts))
    assert {"<?xml" <> svg, 0} = System.cmd("dot", ["-Tsvg", path], stderr_to_stdout: true)

    parts =
      for [_, class, title, body] <-
            Regex.scan(~r{class="(\w+)">\n<title>([^<]*)</title>(.*?)(?=<g |\z)}s, svg) do
        texts =
          for [_, text] <- Regex.scan(~r{<text[^>]*>([^<]*)</text>}, body), do: unescape(text)

        {class, unescape(title), texts}
      end

    nodes = for {"node", id, texts} <- parts, into: %{}, do: {id, texts}

    edges =
      for {"edge", title, texts} <- parts, [from, to] = String.split(title, "->") do
        {hd(nodes[from]), hd(nodes[to]), String.trim(Enum.join(texts))}
      end

    %{nodes: Map.values(nodes), edges: edges, frames: for({"cluster", _, [it]} <- parts, do: it)}
  end

  defp unescape(text) do
    Regex.replace(~r/&(#?\w+);/, text, fn
      _, "#160" -> " "
      _, "#" <> code -> <<String.to_integer(code)::utf8>>
      _, name -> %{"lt" => "<", "gt" => ">", "amp" => "&", "quot" => "\""}[name]
    end)
  end

  @branching """
  func.func @f(%c: i1, %x: i32) -> i32 {
    %pair:2 = "t.split"(%x) <{by = 2 : i8}> {exact} : (i32) -> (i32, i16)
    cf.cond_br %c, ^done(%pair#0 : i32), ^more
  ^more:
    %y = scf.if %c -> i32 {
      %wide = arith.extsi %pair#1 : i16 to i32
      scf.yield %wide : i32
    } else {
      scf.yield %x : i32
    }
    cf.br ^done(%y : i32)
  ^done(%r: i32):
    return %r : i32
  }
  """

  test "IR has an arrow for each operand and successor", %{ctx: ctx, tmp_dir: dir} do
    module = parse(ctx, @branching)
    picture = drawn(module, dir)

    assert Enum.sort(picture.edges) == [
             {"argument 0", "cf.cond_br", "i1"},
             {"argument 0", "func.return", "i32"},
             {"argument 0", "scf.if", "i1"},
             {"argument 1", "scf.yield", "i32"},
             {"argument 1", "t.split", "i32"},
             {"arith.extsi", "scf.yield", "i32"},
             {"cf.br", "^bb2", ""},
             {"cf.cond_br", "^bb1", ""},
             {"cf.cond_br", "^bb2", ""},
             {"scf.if", "cf.br", "i32"},
             {"t.split", "arith.extsi", "#1 i16"},
             {"t.split", "cf.cond_br", "#0 i32"}
           ]

    assert ["t.split", "by = 2 : i8", "exact"] in picture.nodes

    assert picture.frames -- ["func.func @f", "scf.if", "region 0", "region 1"] == [
             "block 0",
             "block 1",
             "block 2"
           ]

    plain = drawn(module, dir, attributes: false, types: false, max_width: 8, direction: :right)
    assert ["t.split"] in plain.nodes and {"t.split", "arith.e…", "#1"} in plain.edges
  end

  test "one op is drawn with the values that it takes from outside", %{ctx: ctx, tmp_dir: dir} do
    picture = ctx |> parse(@branching) |> find("scf.if") |> drawn(dir)
    assert Enum.count(picture.nodes, &(&1 == ["outside"])) == 3
    assert {"outside", "arith.extsi", "#1 i16"} in picture.edges
  end

  test "Mermaid gets the same graph", %{ctx: ctx} do
    module =
      parse(
        ctx,
        "func.func @id(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }"
      )

    assert Diagram.to_mermaid(module) == """
           flowchart TB
             subgraph n0["func.func @id"]
               n1(["argument 0"])
               n2["func.return"]
             end
             n1 -->|"tensor#60;2xf32#62;"| n2
           """
  end

  test "a dialect shows its parts and what they mention", %{ctx: ctx, tmp_dir: dir} do
    picture = drawn(Loom, dir, max_width: 80)

    assert [
             "loom.weave",
             "variadic operand warp: !yarn.skein<any>",
             "optional operand weft: shaped of i1",
             "result made: !loom.cloth<any>",
             "optional attribute width: (#builtin.integer or #builtin.string)",
             "region pattern",
             "pure"
           ] in picture.nodes

    assert Enum.sort(picture.frames) == ["loom", "yarn"]

    assert Enum.sort(picture.edges) == [
             {"!loom.cloth", "!yarn.skein", "thread"},
             {"loom.weave", "!loom.cloth", "made"},
             {"loom.weave", "!yarn.skein", "warp"}
           ]

    irdl = Loom.__slang_dialect__(ctx)

    for source <- [irdl, "#{irdl}"],
        do: assert(Diagram.to_dot({:irdl, source}) == Diagram.to_dot(Loom))
  end

  test "names stay text", %{ctx: ctx, tmp_dir: dir} do
    for name <- [
          ~S("]; n9 [label="x),
          ~S(<b>a</b> &amp; \N \l {a|b} ) <> "\\",
          ~S(`**a**` %% $$x$$ fa:fa-x #quot; "]-->end),
          "größe 数"
        ] do
      module = parse(ctx, ~s(func.func private @f\(\) attributes {t.k = "v"}))

      MLIR.Operation.set_attribute(
        find(module, "func.func"),
        :sym_name,
        MLIR.Attribute.string(name)
      )

      lines = ["func.func @#{name}", ~s(t.k = "v")]
      assert drawn(module, dir, max_width: 80).nodes == [lines]

      mermaid = Diagram.to_mermaid(module, max_width: 80)
      assert [_, label] = Regex.run(~r/\Aflowchart TB\n  n0\["(.*)"\]\n\z/, mermaid)
      refute String.replace(label, ~r/#\d+;|<br>/, "") =~ ~r/["<>&`*%$#;|\\\[\]]|fa:/

      decode =
        &Regex.replace(~r/#(\d+);/, &1, fn _, code -> <<String.to_integer(code)::utf8>> end)

      assert label |> String.split("<br>") |> Enum.map(decode) == lines
    end
  end

  test "control characters and stray bytes are spelled out", %{ctx: ctx, tmp_dir: dir} do
    module = parse(ctx, ~S["t.op"() {sym_name = "a\0Ab\FF"} : () -> ()])
    assert drawn(module, dir).nodes == [[~S"t.op @a\0Ab\FF"]]
    assert Diagram.to_mermaid(module) =~ "a#92;0Ab#92;FF"
  end

  test "what cannot be drawn is refused" do
    assert_raise ArgumentError, ~r/expected IR, a document/, fn -> Diagram.to_dot("module {}") end
    assert_raise ArgumentError, ~r/uses Beaver.Slang/, fn -> Diagram.to_dot(Enum) end
    assert_raise ArgumentError, ~r/no irdl.dialect/, fn -> Diagram.to_dot({:irdl, ""}) end

    assert_raise ArgumentError, ~r/:down or :right/, fn ->
      Diagram.to_dot(Loom, direction: :up)
    end
  end
end
