defmodule Beaver.Slang.CallbacksTest do
  use ExUnit.Case, async: true

  import ExUnit.CaptureLog
  import Zirium.Dialects

  alias Beaver.{Changeset, Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, Operation, RewriterBase, Value}

  defmodule Clock do
    use Beaver.Slang, name: "clock"

    deftype dial(hours = base("#builtin.integer")), verify: &check_dial/1

    defattr zone(offset = base("#builtin.integer")),
      verify: &(abs(Attribute.value(zone_offset(&1))) <= 14)

    defop hour(),
      attributes: [value: typed(t = any())],
      results: t,
      traits: [:constant_like, :pure],
      verify: &check_hour/1

    defop add(left = any(), right = left), results: left, traits: [:pure], fold: &fold_add/2
    defop set(), attributes: [hours: hours = any()], results: dial(hours)
    defop ring(any())

    defop flip(input = any()), results: input, traits: [:pure], canonicalize: &cancel_flips/2

    # Its callbacks do what its attributes say.
    defop odd(any()),
      results: any(),
      verify: &misbehave(&1, :on_verify),
      fold: fn op, _ -> misbehave(op, :on_fold) end,
      canonicalize: [fn op, _ -> misbehave(op, :on_rewrite) end]

    defp check_dial(dial) do
      hours = Attribute.value(dial_hours(dial))
      if hours > 0, do: :ok, else: {:error, "a dial needs hours, not #{hours}"}
    end

    defp check_hour(op),
      do:
        if(Attribute.value(hour_value(op)) in 0..11, do: :ok, else: {:error, "is not on the dial"})

    defp fold_add(op, [left, right]) do
      case {left && Attribute.value(left), right && Attribute.value(right)} do
        {_, 0} ->
          add_left(op)

        {a, b} when a != nil and b != nil ->
          Attribute.integer(Value.type(add_left(op)), rem(a + b, 12))

        _ ->
          :no_match
      end
    end

    defp cancel_flips(op, rewriter) do
      with {:ok, inner} <- Value.owner(flip_input(op)), "clock.flip" <- Operation.name(inner) do
        RewriterBase.replace_op(MLIR.PatternRewriter.as_base(rewriter), op, flip_input(inner))
      else
        _ -> :no_match
      end
    end

    defp misbehave(op, key) do
      case op[key] && Attribute.value(op[key]) do
        nil -> if key == :on_verify, do: :ok, else: :no_match
        "raise" -> raise "out of order"
        "hang" -> Process.sleep(:infinity)
        "nonsense" -> 42
        "erase" -> Operation.erase(op)
        "print" -> {:error, MLIR.to_string(op)}
        "operand" -> Operation.operand(op, 0)
        "result" -> Operation.result(op, 0)
        "spoil" -> Operation.set_operands(op, [])
        "wide" -> Attribute.integer(MLIR.Type.i64(), 1)
        "later" -> Operation.result(Operation.next(op), 0)
        "twice" -> [Attribute.unit(), Attribute.unit()]
      end
    end
  end

  defmodule Rules do
    use Beaver
    import Beaver.Pattern
    import Beaver.Pattern.Native

    defrewrite silence(op, rewriter, _state), root: "chime.ding" do
      RewriterBase.erase_op(rewriter, op)
    end

    defrewrite muffle(_op, _rewriter, _state), root: "chime.peal" do
      Beaver.Slang.CallbacksTest.Chime.tried(:descriptor)
    end

    defpat shorten() do
      sound = value()
      {echo, _} = Beaver.Slang.CallbacksTest.Chime.echo(sound) >>> {:op, type()}

      rewrite echo do
        replace(echo, with: sound)
      end
    end
  end

  defmodule Chime do
    use Beaver.Slang, name: "chime"

    defop ding(),
      canonicalize: Rules.silence(construct: tell(:constructed), destruct: tell(:destructed))

    defop echo(sound = any()), results: sound, canonicalize: [pdl: Rules.shorten()]

    defop peal(),
      fold: fn _op, [] -> tried(:fold) end,
      canonicalize: [
        fn _, _ -> tried(:first) end,
        fn _, _ -> tried(:second) end,
        Rules.muffle(),
        fn _, _ -> tried(:last) end
      ]

    # Goes once the same op with a smaller count has gone from a module of its own.
    defop countdown(),
      attributes: [from: integer()],
      canonicalize: fn op, rewriter ->
        n = countdown_from(op)
        source = if n > 0, do: ~s|"chime.countdown"() {from = #{n - 1}} : () -> ()|, else: ""
        inner = MLIR.Module.create!(source, ctx: MLIR.context(op))
        inner |> Beaver.Composer.append("canonicalize") |> Beaver.Composer.run!()
        if to_string(inner) =~ "chime", do: :no_match, else: RewriterBase.erase_op(rewriter, op)
      end

    def tried(step) do
      {:links, pool} = Process.info(self(), :links)
      if test = Process.whereis(__MODULE__), do: send(test, {:tried, step, pool})
      :no_match
    end

    defp tell(event), do: fn _ -> if test = Process.whereis(__MODULE__), do: send(test, event) end
  end

  defmodule Timer do
    use Beaver.Slang, name: "timer", materialize_constant: &constant/3

    defop value(), attributes: [of: any()], results: any(), fold: fn op, [] -> value_of(op) end

    defp constant(value, type, location) do
      changeset = %Changeset{
        name: "arith.constant",
        location: location,
        attributes: [value: value]
      }

      case Attribute.value(value) do
        0 -> nil
        1 -> Operation.create(Changeset.add_result(changeset, type))
        2 -> Changeset.add_result(changeset, type)
        3 -> Changeset.add_result(changeset, MLIR.Type.f32())
        4 -> Changeset.add_result(%{changeset | name: "timer.value"}, type)
        5 -> raise "no such time"
      end
    end
  end

  setup do: %{ctx: context([Clock, Timer], timeout: 2000)}

  defp hour(name, value), do: ~s|%#{name} = "clock.hour"() {value = #{value} : i8} : () -> i8\n|

  defp odd(key, how),
    do:
      function(
        ~s|%0 = "clock.odd"(%i8) {#{key} = "#{how}"} : (i8) -> i1\n%1 = "clock.odd"(%0) : (i1) -> i1\nreturn|
      )

  defp canonicalize(ctx, body) do
    run(
      parse!(ctx, function(body <> ~s|\n"clock.ring"(%out) : (i8) -> ()\nreturn|)),
      "canonicalize"
    )
  end

  describe "verify" do
    test "judges an op once its constraints have passed", %{ctx: ctx} do
      parse!(ctx, hour(:a, 11))
      assert error(ctx, hour(:a, 12)) == "'clock.hour' op is not on the dial"
      assert error(ctx, ~s|"clock.hour"() : () -> i8|) =~ "'value' is expected but not provided"
    end

    test "judges types and attributes however they are made", %{ctx: ctx} do
      message = "'!clock.dial<0 : i64>' is invalid: a dial needs hours, not 0"
      set = %Changeset{name: Clock.set(), context: ctx, attributes: [hours: "0"], results: :infer}

      parse!(ctx, "func.func private @f(!clock.dial<12>) attributes {a = #clock.zone<-3>}")
      assert error(ctx, "func.func private @f(!clock.dial<0>)") == message

      assert error(ctx, "func.func private @f() attributes {a = #clock.zone<15>}") =~
               "failed its verify"

      assert_raise ArgumentError, message, fn -> Deferred.create(Clock.dial(0), ctx) end
      assert_raise ArgumentError, ~r/a dial needs hours/, fn -> Operation.create(set) end

      assert_raise RuntimeError, ~r/a dial needs hours/, fn ->
        MLIR.Type.get("!clock.dial<0>", ctx: ctx)
      end

      assert to_string(Attribute.get("#clock.zone<2>", ctx: ctx)) == "#clock.zone<2 : i64>"
      bytecode = MLIR.Bytecode.write!(parse!(ctx, "func.func private @f(!clock.dial<6>)"))
      assert to_string(parse!(context(Clock), bytecode)) =~ "!clock.dial<6 : i64>"
      assert to_string(Deferred.create(Clock.dial(24), ctx)) == "!clock.dial<24 : i64>"
    end

    test "fails the op when it raises, returns nonsense or changes the IR", %{ctx: ctx} do
      for {how, message} <- [raise: "out of order", nonsense: "got: 42", erase: "not change it"] do
        {error, log} = with_log(fn -> error(ctx, odd(:on_verify, how)) end)
        assert error =~ "'clock.odd' op verify callback raised"
        assert error =~ message and log =~ message
      end
    end

    test "may print its op", %{ctx: ctx} do
      assert error(ctx, odd(:on_verify, :print)) =~ ~s("clock.odd")
    end

    test "is not waited for beyond the timeout, and holds up no other callback", %{ctx: ctx} do
      assert error(ctx, odd(:on_verify, :hang)) =~ "did not return within 2000 ms"
      assert error(ctx, hour(:a, 12)) =~ "is not on the dial"
    end
  end

  describe "fold" do
    test "gives constants, which the dialect's constant-like op then holds", %{ctx: ctx} do
      sum = hour(:a, 9) <> hour(:b, 5) <> ~s|%out = "clock.add"(%a, %b) : (i8, i8) -> i8|
      assert {text, []} = canonicalize(ctx, sum)

      assert Regex.scan(~r/"clock\.\w+"|value = \d+/, text) == [
               [~s("clock.hour")],
               ["value = 2"],
               [~s("clock.ring")]
             ]
    end

    test "gives existing values, or declines", %{ctx: ctx} do
      add = &(hour(:a, &1) <> ~s|%out = "clock.add"(%i8, %a) : (i8, i8) -> i8|)
      assert elem(canonicalize(ctx, add.(0)), 0) =~ ~s|"clock.ring"(%arg1)|
      assert elem(canonicalize(ctx, add.(1)), 0) =~ "clock.add"
    end

    @tag :capture_log
    test "leaves the op alone, and says why, when its answer is unusable", %{ctx: ctx} do
      for {how, message} <- [
            raise: "out of order",
            nonsense: "got: 42",
            operand: "result #0 has type 'i1', but folded to a 'i8'",
            result: "not in scope",
            wide: "but folded to '1 : i64'",
            later: "not in scope",
            twice: "has 1 result(s), but folded to 2",
            hang: "did not return within"
          ] do
        assert {text, [first | _]} = run(parse!(ctx, odd(:on_fold, how)), "canonicalize")
        assert text =~ "clock.odd" and first =~ message
      end
    end
  end

  describe "materialize_constant" do
    defp materialize(ctx, n),
      do: canonicalize(ctx, ~s|%out = "timer.value"() {of = #{n} : i8} : () -> i8|)

    test "gives an op or a changeset, or declines", %{ctx: ctx} do
      for n <- 1..2 do
        assert {text, []} = materialize(ctx, n)
        assert text =~ "arith.constant #{n} : i8" and not (text =~ "timer.value")
      end

      assert {text, []} = materialize(ctx, 0)
      assert text =~ "timer.value"
    end

    @tag :capture_log
    test "is refused unless it gives a constant of the right type", %{ctx: ctx} do
      for {n, message} <- [
            {3, "one result, of type 'i8'"},
            {4, "not constant-like"},
            {5, "no such time"}
          ] do
        assert {text, [first | _]} = materialize(ctx, n)
        assert text =~ "timer.value" and first =~ message
      end
    end
  end

  describe "canonicalize" do
    test "rewrites in the canonicalize pass", %{ctx: ctx} do
      flip = &~s|%#{&1} = "clock.flip"(%#{&2}) : (i8) -> i8\n|
      assert {text, []} = canonicalize(ctx, flip.(:a, :i8) <> flip.(:b, :a) <> flip.(:out, :b))
      assert [_] = Regex.scan(~r/clock.flip/, text)
    end

    test "takes defrewrite and defpat patterns" do
      body = ~s|"chime.ding"() : () -> ()\n%out = "chime.echo"(%i8) : (i8) -> i8|
      assert {text, []} = canonicalize(context([Clock, Chime]), body)
      refute text =~ "chime."
    end

    test "tries its patterns in order, and plain functions in the folder's pool" do
      Process.register(self(), Chime)
      canonicalize(context([Clock, Chime]), ~s|"chime.peal"() : () -> ()\n%out = ub.poison : i8|)
      {:messages, messages} = Process.info(self(), :messages)
      tried = for {:tried, step, pool} <- messages, step != :fold, do: {step, pool}

      assert [first: [_] = pool, second: pool, descriptor: [], last: pool] = Enum.take(tried, 4)
      assert {:tried, :fold, pool} in messages
    end

    test "may canonicalize other IR that has the same op" do
      body = ~s|"chime.countdown"() {from = 3} : () -> ()\n%out = ub.poison : i8|
      assert {text, []} = canonicalize(context([Clock, Chime]), body)
      refute text =~ "chime."
    end

    test "constructs and destructs a pattern once in a run, even if it loads a dialect" do
      Process.register(self(), Chime)
      canonicalize(context([Clock, Chime]), "%out = arith.constant 1 : i8")

      assert_receive :destructed, 5_000
      assert_received :constructed
      refute_received :constructed
    end

    test "fails the pass if it hangs or leaves an invalid op, and works again after", %{ctx: ctx} do
      for {how, message} <- [hang: "did not return within", spoil: "expects exactly 1 operands"] do
        assert {:error, [first | _]} = run(parse!(ctx, odd(:on_rewrite, how)), "canonicalize")
        assert first =~ message
      end

      assert {_text, []} = run(parse!(ctx, odd(:unrelated, "")), "canonicalize")
    end

    test "counts an exception as no match, and logs it", %{ctx: ctx} do
      {{text, _}, log} =
        with_log(fn -> run(parse!(ctx, odd(:on_rewrite, :raise)), "canonicalize") end)

      assert text =~ "clock.odd" and log =~ "out of order"
    end
  end

  test "a dialect that was first loaded from its export still gets its callbacks" do
    ctx = context()
    {:ok, _} = MLIR.IRDL.load(ctx, Clock.__slang_dialect__(ctx))
    parse!(ctx, hour(:a, 12))

    1..4 |> Task.async_stream(fn _ -> Beaver.Slang.load(ctx, Clock) end) |> Stream.run()
    assert error(ctx, hour(:a, 12)) =~ "is not on the dial"
  end
end
