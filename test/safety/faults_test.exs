defmodule Zirium.Safety.FaultsTest do
  use ExUnit.Case, async: true

  @moduletag timeout: 600_000

  # What the caller gets when the callback raises, throws or exits, and when it is lost.
  @documented [
    pass: {:failed, :failed},
    pattern: {:ok, :failed},
    canonicalize: {:ok, :failed},
    verify: {:failed, :failed},
    verify_type: {:failed, :failed},
    transform: {:failed, :failed},
    fold: {:reported, :reported},
    constant: {:reported, :reported},
    effects: {:reported, :reported},
    descriptor: {:reported, :reported},
    speculation: {:not_speculatable, :not_speculatable}
  ]

  test "each fault in each kind of callback has its documented result, and leaks nothing" do
    outcomes = Zirium.ChildVM.call(Zirium.Safety.Faults, :run)
    assert Enum.sort(Map.keys(outcomes)) == Enum.sort(Keyword.keys(@documented))

    for {kind, {raised, lost}} <- @documented do
      expected = %{raise: raised, throw: raised, exit: raised, caller_killed: :cancelled}
      expected = Map.merge(expected, %{hang: lost, late: lost, host_killed: lost})
      assert {kind, outcomes[kind]} == {kind, expected}
    end
  end
end
