defmodule Zirium.Safety.RandomCallsTest do
  use ExUnit.Case, async: true

  alias Zirium.ChildVM
  alias Zirium.Safety.RandomCalls

  @moduletag timeout: :infinity

  # ZIRIUM_SEED and ZIRIUM_CALLS make it a search. With ZIRIUM_TRACE, each call is logged to that file.
  for {focus, calls} <- [all: "random calls", conversions: "random calls in conversions"] do
    @tag focus: focus
    test "#{calls} give results or errors, as the model predicts", %{focus: focus} do
      [seed, count] =
        for {name, default} <- [{"ZIRIUM_SEED", "1"}, {"ZIRIUM_CALLS", "20000"}],
            do: String.to_integer(System.get_env(name, default))

      IO.puts("Random calls with ZIRIUM_SEED=#{seed}")
      seconds = 300 + div(count, 100)
      report = ChildVM.call(RandomCalls, :run, [seed, count, focus], seconds: seconds)
      IO.puts("#{report.calls} #{unquote(calls)}, of which #{report.refused} were refused")

      for {what, times} <- report.problems, do: IO.puts("#{times} calls met #{what}")
      assert report.problems == []
      assert report.calls >= count
      assert report.refused in div(report.calls, 10)..div(report.calls * 9, 10)
    end
  end

  @tag focus: :interfaces
  test "wrong declarations and answers of interfaces give results or errors" do
    seed = String.to_integer(System.get_env("ZIRIUM_SEED", "1"))
    count = div(String.to_integer(System.get_env("ZIRIUM_CALLS", "20000")), 50)

    outcomes =
      ChildVM.call(Zirium.Safety.RandomAnswers, :run, [seed, count], seconds: 300 + count)

    IO.puts("#{count} random implementations: #{inspect(outcomes)}")
    assert Enum.sort(Map.keys(outcomes)) == [:failed, :invalid, :passed, :refused, :reported]
  end
end
