defmodule Beaver.Slang.NamesTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR

  defmodule Dock do
    use Beaver.Slang, name: "dock"

    defop crane_lift(), name: "crane.lift", regions: [body: :any]
    defop crane_stop(), name: "crane.stop", traits: [:terminator, has_parent: :crane_lift]
  end

  setup do
    ctx = MLIR.Context.create()
    Beaver.Slang.load(ctx, Dock)
    %{ctx: ctx}
  end

  test "an op's name may have dots, and a parent is named by its function", %{ctx: ctx} do
    assert Dock.crane_lift() == "dock.crane.lift"
    stop = ~s["dock.crane.stop"() : () -> ()]
    assert {:ok, _} = MLIR.Module.create(~s["dock.crane.lift"() ({#{stop}}) : () -> ()], ctx: ctx)
    assert {:error, [{_, _, message, _}]} = MLIR.Module.create(stop, ctx: ctx)
    assert message =~ "'dock.crane.lift'"
  end
end
