defmodule Zirium.Safety.TextTest do
  # The diagrams have this test in diagram_test.exs.
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, Location, Operation}

  @hostile ~S/"} "x.y"() : () -> () """ #{raise "ran"} `$(exit 1)` \ / <> "\n<b>"

  test "names and strings stay text in IR" do
    ctx = MLIR.Context.create(allow_unregistered: true)
    module = parse(ctx, "")
    op = build(ctx, "a." <> @hostile, symbol: Attribute.flat_symbol_ref(@hostile))
    Operation.set_attribute(op, @hostile, Attribute.string(@hostile))
    Operation.set_location(op, Location.file(name: @hostile, line: 1))
    MLIR.Block.append(MLIR.Module.body(module), op)

    assert [copy] = Operation.descendants(parse(ctx, MLIR.to_string(module, debug_info: true)))
    assert Operation.name(copy) == "a." <> @hostile
    assert Attribute.value(copy[@hostile]) == @hostile
    assert MLIR.equal?(copy[:symbol], op[:symbol])
    assert {@hostile, 1, _} = Location.position(Operation.location(copy))
  end

  test "a schema's strings stay text in generated Elixir, and in its Markdown" do
    ctx = MLIR.Context.create()
    literal = "#{Attribute.string(@hostile, ctx: ctx)}"

    schema = """
    irdl.dialect @quoted {
      irdl.operation @say {
        %0 = irdl.is #{literal}
        irdl.attributes {"what to" = %0}
      }
    }
    """

    {:ok, [{name, definitions}]} = Zirium.Runtime.Native.irdl_describe(ctx, schema, "-")
    dialect = %{name: name, module: "#{inspect(__MODULE__)}.Quoted", definitions: definitions}
    [sources] = Mix.Zirium.Generator.FromIRDL.sources([dialect])
    [{module, _} | _] = Code.compile_string(sources.dialect)

    Beaver.Slang.load(ctx, module)
    assert MLIR.verify?(parse(ctx, ~s|"quoted.say"() {"what to" = #{literal}} : () -> ()|))
    assert Beaver.Slang.to_markdown(module) =~ "`` #{literal} ``"
  end
end
