defmodule Zirium.Safety.CrashesTest do
  use ExUnit.Case, async: true

  @moduletag timeout: 600_000

  test "a crash in MLIR is an error that names it, and costs one context" do
    causes = Zirium.ChildVM.call(Zirium.Safety.Crashes, :run, [], config: [workers: 1])
    assert causes[:pass] =~ "SIGSEGV in mlir::Inliner::doInlining"

    for way <- [:verifier, :threads, :nested] do
      assert causes[way] =~ ~r/^SIGSEGV in .*AffineDmaWaitOp::verify/
    end
  end

  test "so is a crash on a scheduler" do
    plugin = Zirium.TestPlugins.build("faulty", "test/fixtures/plugins/faulty.cpp")
    config = [config: [workers: 1]]
    causes = Zirium.ChildVM.call(Zirium.Safety.Crashes, :on_schedulers, [plugin], config)

    assert causes |> Keyword.keys() |> Enum.uniq() == [
             :quick_call,
             :in_pattern,
             :between_patterns
           ]

    for {_way, cause} <- causes, do: assert(cause =~ "SIGSEGV in mlir::Block::getParent")
  end
end
