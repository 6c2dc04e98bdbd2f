defmodule Zirium.Safety.StallsTest do
  use ExUnit.Case, async: true

  @moduletag timeout: 600_000

  defp call(function, config) do
    plugin = Zirium.TestPlugins.faulty()
    Zirium.ChildVM.call(Zirium.Safety.Stalls, function, [plugin], config: config, seconds: 120)
  end

  test "jobs that never end starve no other context" do
    assert call(:starve, workers: 2) == [16, 16]
  end

  test "a pass that cannot be stopped at its time limit costs one context" do
    assert {:crashed, message} = call(:overrun, workers: 1)
    assert message =~ "could not be stopped" and message =~ "time limit of 50 ms"
  end

  test "after `max_lost_contexts` no context is made, and those that there are go on" do
    assert {3, refusal} = call(:exhaust, workers: 1, max_lost_contexts: 3)
    assert refusal =~ "has lost 3 contexts" and refusal =~ "max_lost_contexts"
  end
end
