defmodule Beaver.Slang.SignaturesTest do
  # What Slang adds to IRDL's constraints, and what builders and accessors make of them.
  use ExUnit.Case, async: true

  import Zirium.Dialects

  alias Beaver.{Changeset, MLIR, Slang}
  alias Beaver.MLIR.{Attribute, Operation, Type}

  defmodule Post do
    use Slang, name: "post"

    deftype parcel(content = any(), size = base("#builtin.integer"))
    deftype sack(contents = array_of(base("#builtin.type")))
    deftype pair(left = any(), right = any())
    defattr speed(name = any_of(["slow", "fast"]))

    defop send(item = any()),
      attributes: [
        to: base("#builtin.string"),
        note: optional(base("#builtin.string")),
        speed: optional(base(speed()), default: speed("slow"))
      ]

    defop wrap(item = any()), attributes: [size: size = any()], results: [out: parcel(item, size)]
    defop unwrap(parcel(item = any(), _)), results: [item, Type.index()]
    defop stamp(), attributes: [value: typed(t = any())], results: t
    defop guess(), results: [out: any_of([Type.i8(), Type.i32()])]
    defop count(cells = shaped_of(cell = any())), results: [first: cell]
    defop bundle(items = variadic(base("!builtin.integer"), mixed: true))
    defop match(t = any(), parcels = variadic(parcel(t, _), mixed: true))

    defop rounds(limit = Type.index(), carried = variadic(any(), mixed: true)),
      results: [final: carried],
      regions: [body: {:region, args: [limit, carried]}],
      traits: [:no_terminator]

    defop route(stops = variadic(Type.i32()), weight = Type.f32(), extra = optional(any())),
      results: [early: optional(Type.i1()), late: variadic(Type.i8())]

    defop sort(left = variadic(any()), right = variadic(any()))

    # The first alternative binds `t` before it fails.
    defop pick(any_of([pair(t = any(), Type.i1()), pair(Type.i8(), any())])), results: t

    defop jump(passed = variadic(any(), mixed: true)),
      successors: [target: {:args, :passed}, others: :variadic]

    def send_to(_op), do: :the_modules_own
  end

  setup do
    ctx = context(Post)
    module = parse!(ctx, function("return"))
    [function] = ops(module, "func.func")

    arguments =
      function |> Operation.region(0) |> MLIR.Region.first_block() |> Beaver.Walker.arguments()

    %{ctx: ctx, v: Map.new(Enum.zip(~w(i1 i8 i32 i64 f32 index)a, arguments))}
  end

  defp build(ctx, name, arguments, results \\ []) do
    %Changeset{name: "post.#{name}", context: ctx}
    |> Changeset.add_argument(arguments)
    |> Changeset.add_result(results)
    |> Operation.create()
  end

  defp types(op), do: Enum.map(Operation.results(op), &to_string(MLIR.Value.type(&1)))
  defp accepted(ctx, body), do: MLIR.to_string(parse!(ctx, function(body <> "\nreturn")))
  defp refused(ctx, body), do: error(ctx, function(body <> "\nreturn"))
  defp value(name, type), do: "%#{name} = builtin.unrealized_conversion_cast to #{type}\n"

  describe "attributes" do
    defp send_op(attributes), do: ~s|"post.send"(%i8) #{attributes} : (i8) -> ()|

    test "may be optional, and have defaults", %{ctx: ctx, v: v} do
      assert accepted(ctx, send_op(~s({to = "a"}))) =~ ~s({speed = #post.speed<"slow">, to = "a"})
      assert accepted(ctx, send_op(~s({to = "", speed = #post.speed<"fast">}))) =~ ~s(<"fast">)
      assert to_string(build(ctx, :send, [v.i8])[:speed]) == ~s(#post.speed<"slow">)

      assert refused(ctx, send_op(~s({to = "a", note = 1}))) ==
               "'post.send' op attribute 'note': " <>
                 "expected base attribute 'builtin.string' but got '1 : i64'"

      assert refused(ctx, send_op("")) =~ "attribute 'to' is expected but not provided"
    end

    test "are read from <{...}> into the op that they were written on", %{ctx: ctx} do
      printed =
        accepted(ctx, """
        #{send_op(~s(<{to = "first"}> {other = 1}))}
        "post.rounds"(%index) <{}> ({
        ^body(%i: index):
          #{send_op(~s({to = "second"}))}
          #{send_op(~s(<{speed = #post.speed<"fast">, to = "third"}>))}
        }) : (index) -> ()
        "post.sort"(%i8) <{operandSegmentSizes = array<i32: 0, 1>}> : (i8) -> ()
        """)

      assert List.flatten(Regex.scan(~r/\) (\{.*\}) :/, printed, capture: :all_but_first)) == [
               ~s({other = 1 : i64, speed = #post.speed<"slow">, to = "first"}),
               ~s({speed = #post.speed<"slow">, to = "second"}),
               ~s({speed = #post.speed<"fast">, to = "third"}),
               "{operandSegmentSizes = array<i32: 0, 1>}"
             ]

      assert refused(ctx, send_op(~s(<{to = 1}>))) =~ "attribute 'to': expected"
      assert refused(ctx, send_op(~s(<{too = "a"}>))) =~ "'too' is not among its attributes: 'to'"
    end

    test "are read from the properties in bytecode of a tool without the dialect", %{ctx: ctx} do
      foreign = MLIR.Context.create(allow_unregistered: true)

      bytecode =
        MLIR.Bytecode.write!(parse!(foreign, function(send_op(~s(<{to = "a"}>)) <> "\nreturn")))

      assert MLIR.to_string(parse!(ctx, bytecode)) == accepted(ctx, send_op(~s({to = "a"})))
    end
  end

  describe "constraints" do
    test "a mixed group's types may differ, within its constraint", %{ctx: ctx} do
      accepted(ctx, ~s|"post.bundle"(%i8, %i32, %i1) : (i8, i32, i1) -> ()|)

      assert refused(ctx, ~s|"post.bundle"(%i8, %f32) : (i8, f32) -> ()|) =~
               "operand #1 ('items'): expected base type 'builtin.integer' but got 'f32'"
    end

    test "a variable from outside a mixed group holds for all of it", %{ctx: ctx} do
      match = fn second ->
        value(:a, "!post.parcel<i8, 1>") <>
          value(:b, second) <>
          ~s|"post.match"(%i8, %a, %b) : (i8, !post.parcel<i8, 1>, #{second}) -> ()|
      end

      accepted(ctx, match.("!post.parcel<i8, 2>"))
      assert refused(ctx, match.("!post.parcel<i1, 1>")) =~ "it must agree with operand 't'"
    end

    test "mixed groups that share a variable list the same types", %{ctx: ctx} do
      rounds =
        &~s|%0:2 = "post.rounds"(%index, %i8, %f32) ({^b(#{&1}):}) : (index, i8, f32) -> (#{&2})|

      arguments = "%i: index, %a: i8, %b: f32"
      accepted(ctx, rounds.(arguments, "i8, f32"))

      assert refused(ctx, rounds.(arguments, "f32, i8")) ==
               "'post.rounds' op results 'final': expected (i8, f32) but got (f32, i8); " <>
                 "it must agree with operand 'carried'"

      assert refused(ctx, rounds.("%i: index, %a: i8", "i8, f32")) =~
               "expected (i8, f32) but got (i8)"
    end

    test "a failed alternative leaves nothing bound", %{ctx: ctx} do
      pick = &(value(:p, &1) <> ~s|"post.pick"(%p) : (#{&1}) -> f32|)
      accepted(ctx, pick.("!post.pair<i8, i8>"))
      assert refused(ctx, pick.("!post.pair<i8, i1>")) =~ "expected 'i8' but got 'f32'"
    end

    test "shaped_of, array_of and typed look inside builtin types and attributes", %{ctx: ctx} do
      count = &(value(:t, &1) <> ~s|"post.count"(%t) : (#{&1}) -> f32|)
      accepted(ctx, count.("tensor<?x2xf32>") <> value(:s, "!post.sack<[i1, f32]>"))
      accepted(ctx, ~s|"post.stamp"() {value = 1 : i8} : () -> i8|)

      assert refused(ctx, count.("memref<2xi8>")) =~ "expected 'i8' but got 'f32'"
      assert refused(ctx, count.("f32")) =~ "expected a shaped type of anything but got 'f32'"
      assert refused(ctx, value(:s, "!post.sack<[i1, 2]>")) =~ "expected an array of any type"
      assert refused(ctx, ~s|"post.stamp"() {value = unit} : () -> i8|) =~ "an attribute typed"
    end

    test "successors are counted, and take the operands passed to them", %{ctx: ctx} do
      jump = &~s|"post.jump"(%i8)#{&1} : (i8) -> ()\n^a(%x: i8): return\n^b:|
      accepted(ctx, jump.("[^a, ^b, ^b]"))

      assert refused(ctx, jump.("[^b]")) =~
               "successor #0 ('target') takes (), but 'passed' passes (i8)"

      assert refused(ctx, jump.("")) =~
               "expects at least 1 successors ('target', 'others'), but got 0"
    end

    @tag :tmp_dir
    test "all of these survive export, which stock mlir-opt loads", %{ctx: ctx, tmp_dir: dir} do
      exported = MLIR.to_string(Post.__slang_dialect__(context()))

      # A second load succeeds only if the definition is the same.
      assert MLIR.IRDL.load(ctx, exported) == {:ok, ["post"]}
      assert {_, "", 0} = stock(dir, exported, accepted(ctx, send_op(~s({to = "a"}))))
      assert {_, errors, 1} = stock(dir, exported, function(send_op("{to = 1}") <> "\nreturn"))
      assert errors =~ "builtin.string"
    end
  end

  describe "builders" do
    test "infer the result types that constraints fix", %{ctx: ctx, v: v} do
      wrap = build(ctx, :wrap, [v.f32, size: "3"], :infer)
      body = MLIR.Region.create(ctx)

      assert types(wrap) == ["!post.parcel<f32, 3 : i64>"]
      assert types(build(ctx, :unwrap, [Post.wrap_out(wrap)], :infer)) == ~w(f32 index)
      assert types(build(ctx, :stamp, [value: "1 : i8"], :infer)) == ["i8"]
      assert types(build(ctx, :rounds, [v.index, v.i1, v.f32, body], :infer)) == ~w(i1 f32)
    end

    test "say why they cannot infer", %{ctx: ctx, v: v} do
      for {name, arguments, message} <- [
            {:guess, [], "nothing fixes result 'out', which may be one of ('i8', 'i32')"},
            {:route, [v.f32], "nothing fixes how many results 'early' has"},
            {:unwrap, [v.i8], "operand #0 ('operands_1'): expected '!post.parcel<"},
            {:wrap, [v.i8], "attribute 'size' is expected but not provided"},
            {:wrap, [v.i8, size: "unit"], "parameter #1 ('size'): expected base attribute"}
          ] do
        error = assert_raise ArgumentError, fn -> build(ctx, name, arguments, :infer) end
        assert error.message =~ "cannot infer the result types of 'post.#{name}'"
        assert error.message =~ message
      end
    end

    test "fill segment sizes in from names, counts or types", %{ctx: ctx, v: v} do
      sizes = &to_string(&1[:"#{&2}SegmentSizes"])
      route = build(ctx, :route, [v.i32, v.i32, v.f32, v.i8], [Type.i1(), Type.i8(), Type.i8()])

      assert sizes.(route, :operand) == "array<i32: 2, 1, 1>"
      assert sizes.(route, :result) == "array<i32: 1, 2>"
      assert sizes.(build(ctx, :sort, []), :operand) == "array<i32: 0, 0>"
      assert sizes.(build(ctx, :sort, [v.i8, v.i1]), :operand) == "array<i32: 1, 1>"

      sort = build(ctx, :sort, right: [v.i8, v.i8], left: v.i8)
      assert sizes.(sort, :operand) == "array<i32: 1, 2>"
    end

    test "do not guess between readings", %{ctx: ctx, v: v} do
      for arguments <- [[v.i8], [v.i8, operand_segment_sizes: :infer]] do
        assert build(ctx, :sort, arguments)[:operandSegmentSizes] == nil
      end
    end
  end

  describe "accessors" do
    test "give operands and results, as lists or nil by their cardinality", %{ctx: ctx, v: v} do
      route = build(ctx, :route, [stops: [v.i32, v.i32], weight: v.f32], [Type.i8()])

      assert [first, _second] = Post.route_stops(route)
      assert MLIR.equal?(first, v.i32) and MLIR.equal?(Post.route_weight(route), v.f32)
      assert {Post.route_extra(route), Post.route_early(route)} == {nil, nil}
      assert [late] = Post.route_late(route)
      assert MLIR.equal?(late, Operation.result(route, 0))
    end

    test "give attributes, regions, successors and parameters", %{ctx: ctx} do
      module =
        parse!(
          ctx,
          function("""
          #{send_op(~s({to = "a"}))}
          "post.rounds"(%index) ({^b(%i: index):}) : (index) -> ()
          "post.jump"()[^a, ^b] : () -> ()
          ^a: return
          ^b: return
          """)
        )

      [[send], [rounds], [jump]] = Enum.map(~w(send rounds jump), &ops(module, "post.#{&1}"))
      parcel = Type.get("!post.parcel<i8, 4>", ctx: ctx)

      assert {Attribute.value(Slang.fetch!(send, :to)), Post.send_note(send)} == {"a", nil}
      assert send |> Post.send_speed() |> Post.speed_name() |> Attribute.value() == "slow"
      assert MLIR.equal?(Post.rounds_body(rounds), Operation.region(rounds, 0))
      assert MLIR.equal?(Post.jump_target(jump), Operation.successor(jump, 0))
      assert [other] = Post.jump_others(jump)
      assert MLIR.equal?(other, Operation.successor(jump, 1))
      assert MLIR.equal?(Post.parcel_content(parcel), Type.i8())
      assert Attribute.value(Post.parcel_size(parcel)) == 4
    end

    test "leave a function of the same name alone",
      do: assert(Post.send_to(nil) == :the_modules_own)

    test "refuse what they cannot read", %{ctx: ctx, v: v} do
      for {read, message} <- [
            {&Post.wrap_item(build(&1, :guess, [])), "'post.guess'"},
            {&Post.wrap_item(build(&1, :sort, [])), "expected 'post.wrap', got 'post.sort'"},
            {&Post.sort_left(build(&1, :sort, [v.i8])), "'operandSegmentSizes' is expected"},
            {&Slang.fetch!(build(&1, :sort, []), :middle), "it has 'left', 'right'"},
            {&Post.pair_left(Type.i8(ctx: &1)), "'i8' was not declared in Slang or IRDL"}
          ] do
        assert assert_raise(ArgumentError, fn -> read.(ctx) end).message =~ message
      end
    end
  end

  @tag :tmp_dir
  test "types, attributes and ops survive text and bytecode", %{ctx: ctx, tmp_dir: dir} do
    module =
      parse!(
        ctx,
        function("""
        %p = "post.wrap"(%i8) {size = 2} : (i8) -> !post.parcel<i8, 2>
        "post.send"(%p) <{to = "a\\"b"}> {extra = [#post.speed<"fast">]} : (!post.parcel<i8, 2>) -> ()
        #{value(:s, ~s|tensor<2x!post.pair<!post.sack<[i1]>, #post.speed<"slow">>>|)}
        "post.sort"(%i8, %i8) {operandSegmentSizes = array<i32: 2, 0>} : (i8, i8) -> ()
        return
        """)
      )

    text = MLIR.to_string(module)
    bytecode = MLIR.Bytecode.write!(module)

    for stored <- [text, MLIR.to_string(module, generic: true), bytecode] do
      assert MLIR.to_string(parse!(context(Post), stored)) == text
    end

    assert {printed, "", 0} = stock(dir, MLIR.to_string(Post.__slang_dialect__(ctx)), bytecode)
    assert String.trim(printed) == String.trim(text)
    assert {:error, [_ | _]} = MLIR.Bytecode.read(bytecode, ctx: context())
  end
end
