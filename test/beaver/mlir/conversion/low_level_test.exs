defmodule Beaver.MLIR.Conversion.LowLevelTest do
  use ExUnit.Case, async: true

  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.MLIR
  alias Beaver.MLIR.{Conversion, ConversionPattern, ConversionTarget, Operation}
  alias Beaver.MLIR.{RewritePatternSet, Type, TypeConverter}

  @legality [:op, :dialect, :unknown, :recursive]
  @kinds @legality ++ [:conversion, :one_to_n, :source, :target, :one_to_n_target, :pattern]
  @widened ~w(func.func arith.extsi arith.addi arith.addi arith.trunci func.return)

  setup do
    ctx = MLIR.Context.create(allow_unregistered: true)
    [ctx: ctx, module: parse(ctx, doubling())]
  end

  # Widens `t.double` to 64 bits. `body` gets the arguments of the only callback of its kind.
  defp convert(ctx, kind, body, timeout \\ nil) do
    cast = fn name -> &result(insert(&1, name, &3, &2)) end

    target =
      ConversionTarget.create(ctx, timeout: timeout)
      |> ConversionTarget.add_legal_dialect("arith")
      |> ConversionTarget.add_legal_dialect("func")
      |> ConversionTarget.add_legal_op("builtin.module")

    converter = TypeConverter.create(timeout: timeout)
    set = RewritePatternSet.create(ctx)
    {one, five} = {&body.([&1]), &body.([&1, &2, &3, &4, &5])}

    case kind do
      :op -> ConversionTarget.add_dynamically_legal_op(target, "t.double", one)
      :dialect -> ConversionTarget.add_dynamically_legal_dialect(target, "t", one)
      :unknown -> ConversionTarget.mark_unknown_dynamically_legal(target, one)
      :recursive -> ConversionTarget.mark_recursively_legal(target, "func.func", one)
      :conversion -> TypeConverter.add_conversion(converter, one)
      :one_to_n -> TypeConverter.add_1_to_n_conversion(converter, one)
      :source -> TypeConverter.add_source_materialization(converter, &body.([&1, &2, &3, &4]))
      :target -> TypeConverter.add_target_materialization(converter, five)
      :one_to_n_target -> TypeConverter.add_1_to_n_target_materialization(converter, five)
      :pattern -> :ok
    end

    if kind not in [:conversion, :one_to_n],
      do: TypeConverter.add_conversion(converter, fn _ -> Type.i64() end)

    if kind != :source,
      do:
        TypeConverter.add_source_materialization(converter, fn base, type, inputs, _ ->
          cast.("arith.trunci").(base, type, inputs)
        end)

    if kind not in [:target, :one_to_n_target],
      do:
        TypeConverter.add_target_materialization(converter, fn base, type, inputs, _, _ ->
          cast.("arith.extsi").(base, type, inputs)
        end)

    pattern = if kind == :pattern, do: &body.([&1, &2, &3]), else: &double/3
    ConversionPattern.add(set, "t.double", converter, pattern, ctx: ctx, timeout: timeout)

    module = parse(ctx, doubling())
    outcome = Conversion.full(module, target, set)
    assert {TypeConverter.destroy(converter), ConversionTarget.destroy(target)} == {:ok, :ok}

    case outcome do
      {:ok, ^module, []} ->
        {:ok, names(MLIR.verify!(module))}

      {:error, error} ->
        assert("#{module}" == "#{parse(ctx, doubling())}") && {:error, error.callback_failure}
    end
  end

  defp answers(kind, _arguments) when kind in @legality, do: [:legal, true]
  defp answers(:conversion, [type]), do: plain_and_ok(Type.i64(ctx: MLIR.context(type)))
  defp answers(:one_to_n, [type]), do: plain_and_ok([Type.i64(ctx: MLIR.context(type))])

  defp answers(:pattern, [op, xs, rewriter]),
    do: double(op, xs, rewriter) && [:ok, true, {:ok, 1}]

  defp answers(kind, [%MLIR.RewriterBase{} = base, type, inputs, %MLIR.Location{} | _]) do
    value =
      result(
        insert(base, if(kind == :source, do: "arith.trunci", else: "arith.extsi"), inputs, type)
      )

    plain_and_ok(if kind == :one_to_n_target, do: [value], else: value)
  end

  defp plain_and_ok(answer), do: [answer, {:ok, answer}]

  defp refusals(kind) when kind in @legality, do: [:illegal, false, :no_opinion]
  defp refusals(kind) when kind in [:source, :target], do: [nil, :declined]
  defp refusals(:pattern), do: [:no_match, false]
  defp refusals(_kind), do: [:declined]

  for kind <- @kinds do
    describe "a #{kind} callback" do
      @describetag kind: kind

      test "succeeds in each form", %{ctx: ctx, kind: kind} do
        expected = if kind in @legality, do: names(parse(ctx, doubling())), else: @widened

        for form <- [0, 1, -1] do
          assert convert(ctx, kind, &Enum.at(answers(kind, &1), form)) == {:ok, expected}
        end
      end

      test "declines in each form", %{ctx: ctx, kind: kind} do
        for refusal <- refusals(kind) do
          expected =
            cond do
              {kind, refusal} == {:recursive, :no_opinion} -> {:ok, names(parse(ctx, doubling()))}
              kind in @legality -> {:ok, @widened}
              true -> {:error, nil}
            end

          assert {refusal, convert(ctx, kind, fn _ -> refusal end)} == {refusal, expected}
        end
      end

      test "fails with its error, exception or bad result", %{ctx: ctx, kind: kind} do
        assert convert(ctx, kind, fn _ -> {:error, :why} end) == {:error, {:error, :why}}

        assert {:error, {:exception, :error, %KeyError{}, [_ | _]}} =
                 convert(ctx, kind, fn _ -> raise KeyError end)

        for nonsense <- [42, [42], {:ok, 42}], {kind, nonsense} != {:pattern, {:ok, 42}} do
          assert {^nonsense, {:error, {:exception, :error, %ArgumentError{}, _}}} =
                   {nonsense, convert(ctx, kind, fn _ -> nonsense end)}
        end
      end

      test "times out", %{ctx: ctx, kind: kind} do
        slow = fn _ -> Process.sleep(500) end
        assert convert(ctx, kind, slow, 20) == {:error, {:error, :timeout}}
        refute_received _
      end
    end
  end

  test "a converter asks 1:N conversions first, in any order of options", %{ctx: ctx} do
    options = [conversion: [& &1, fn _ -> :declined end], one_to_n: converting("!t.none", [])]

    for options <- [options, Enum.reverse(options)] do
      module = parse(ctx, ~s|%0 = "t.make"() : () -> !t.none\n"t.take"(%0) : (!t.none) -> ()|)
      converter = TypeConverter.create(options)
      make = &MLIR.ConversionPatternRewriter.replace_op_with_multiple(&3, &1, [&2])
      take = fn op, [[]], rewriter -> MLIR.RewriterBase.erase_op(rewriter, op) end

      set =
        RewritePatternSet.create(ctx)
        |> ConversionPattern.add("t.make", converter, make, ctx: ctx)
        |> ConversionPattern.add("t.take", converter, take, ctx: ctx, one_to_n: true)

      target = ConversionTarget.add_illegal_dialect(ConversionTarget.create(ctx), "t")
      assert names(Conversion.apply!(:partial, module, target, set)) == []
    end
  end

  test "a conversion takes a timeout, a folding mode and casts", %{ctx: ctx, module: module} do
    target = ConversionTarget.add_illegal_op(ConversionTarget.create(ctx), "t.double")
    ConversionTarget.add_legal_dialect(target, "arith")
    converter = TypeConverter.create(conversion: fn _ -> Type.i64() end)

    set =
      &ConversionPattern.add(RewritePatternSet.create(ctx), "t.double", converter, &1, ctx: ctx)

    assert {:error, %{mode: :partial, callback_failure: {:error, :timeout}}} =
             Conversion.partial(module, target, set.(fn _, _, _ -> Process.sleep(500) end),
               timeout: 20
             )

    assert_raise Conversion.Error, ~r/unresolved materialization/, fn ->
      Conversion.apply!(:partial, module, target, set.(&double/3), build_materializations: nil)
    end

    options = [folding_mode: :never, build_materializations: false]

    assert {:ok, ^module, []} =
             Conversion.apply(:partial, module, target, set.(&double/3), options)

    assert length(Operation.descendants(module, "builtin.unrealized_conversion_cast")) == 2
  end

  test "an error's defaults" do
    assert %{diagnostics: [], reason: :conversion_failed, callback_failure: nil} =
             error = %Conversion.Error{mode: :full}

    assert Exception.message(error) == "full conversion failed"
  end
end
