defmodule Zirium.Safety.RelayTest do
  use ExUnit.Case, async: true

  @moduletag timeout: 600_000

  @conversion """
  import Zirium.{IRHelpers, LoweringHelpers}
  alias Beaver.MLIR.{Context, Conversion.Plan}
  plan = Plan.add_conversion_pattern(base_plan(), "t.double", &double/3)
  module = Plan.run!(plan, parse(Context.create(allow_unregistered: true), doubling()))
  IO.inspect({Enum.count(names(module), &(&1 == "arith.addi")), Zirium.Runtime.Native.relay_census()})
  """

  test "a conversion's driver runs in a fiber, unless `relay` is false" do
    assert Zirium.ChildVM.run(@conversion, config: [relay: true]) == {"{2, 1}\n", 0}
    assert Zirium.ChildVM.run(@conversion, config: [relay: false]) == {"{2, 0}\n", 0}
  end
end
