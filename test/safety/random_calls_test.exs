defmodule Zirium.Safety.RandomCallsTest do
  use ExUnit.Case, async: true

  alias Zirium.ChildVM
  alias Zirium.Safety.RandomCalls

  @moduletag timeout: :infinity

  # A crash that docs/safety.md lists, and that costs one context.
  @documented "crash: SIGSEGV in mlir::TypeAttr::getValue, from mlir::func::ReturnOp::verify"

  # ZIRIUM_SEED and ZIRIUM_CALLS make it a search. With ZIRIUM_TRACE, each call is logged to that file.
  test "random calls give results or errors, as the model predicts" do
    [seed, count] =
      for {name, default} <- [{"ZIRIUM_SEED", "1"}, {"ZIRIUM_CALLS", "20000"}],
          do: String.to_integer(System.get_env(name, default))

    IO.puts("Random calls with ZIRIUM_SEED=#{seed}")
    report = ChildVM.call(RandomCalls, :run, [seed, count], seconds: 300 + div(count, 100))
    IO.puts("#{report.calls} random calls, of which #{report.refused} were refused")

    for {what, times} <- report.problems, do: IO.puts("#{times} calls met #{what}")
    assert Enum.reject(report.problems, &(elem(&1, 0) =~ @documented)) == []
    assert report.calls >= count
    assert report.refused in div(report.calls, 10)..div(report.calls * 9, 10)
  end
end
