defmodule Beaver.Slang.ForeignSyntaxTest do
  # The directives with which a dialect keeps the text of its C++ original.
  use ExUnit.Case, async: true

  alias Beaver.{Deferred, MLIR}

  defmodule Dye do
    use Beaver.Slang, name: "dye"

    defenum shades, [:red, :"sky.blue"], bits: true, separator: ", "
    deftype vat(shades = shades(), litres = integer()), format: "`<` params `>`"
    deftype cloth(text = string()), format: "verbatim($text)"
    defattr swatch(type = any()), format: "self-type($type)"

    defop dip(),
      attributes: [depth: integer(Type.i8()), shades: shades()],
      format: "keyword($depth, shallow = 1, deep = 200) ` ` stripped($shades)"
  end

  setup do
    ctx = MLIR.Context.create()
    Beaver.Slang.load(ctx, Dye)
    %{ctx: ctx}
  end

  test "a comma joins cases, and any other is the format's", %{ctx: ctx} do
    vat = MLIR.Type.get("!dye.vat<red, sky.blue, 5>", ctx: ctx)
    assert {Dye.vat_shades(vat), Dye.vat_litres(vat)} == {[:red, :"sky.blue"], 5}
    assert to_string(vat) == "!dye.vat<red, sky.blue, 5>"
  end

  test "a number without a keyword leaves the op in generic form", %{ctx: ctx} do
    print =
      &to_string(
        MLIR.Module.create!(
          ~s|"dye.dip"() {depth = #{&1} : i8, shades = #dye.shades<red>} : () -> ()|,
          ctx: ctx
        )
      )

    assert print.(200) =~ "dye.dip deep <red>"
    assert to_string(MLIR.Module.create!(print.(200), ctx: ctx)) == print.(200)
    assert print.(2) =~ ~s("dye.dip")
  end

  test "an attribute with a self-type is typed, and by nothing but a type", %{ctx: ctx} do
    assert to_string(Deferred.create(Dye.swatch(MLIR.Type.i8()), ctx)) == "#dye.swatch : i8"

    assert_raise ArgumentError, ~r/needs a type as its last/, fn ->
      Deferred.create(Dye.swatch(1), ctx)
    end
  end

  test "verbatim text that would not be read back is refused", %{ctx: ctx} do
    assert to_string(Deferred.create(Dye.cloth("<a -> [b]>"), ctx)) == "!dye.cloth<a -> [b]>"

    for {text, problem} <- [{"<[a>]", ~r/brackets in pairs/}, {"s", ~r/run into the name/}],
        do: assert_raise(ArgumentError, problem, fn -> Deferred.create(Dye.cloth(text), ctx) end)
  end
end
