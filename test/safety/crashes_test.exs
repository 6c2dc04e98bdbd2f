defmodule Zirium.Safety.CrashesTest do
  use ExUnit.Case, async: true

  @moduletag timeout: 600_000

  test "a crash in MLIR is an error that names it, and costs one context" do
    plugin = Zirium.TestPlugins.faulty()
    causes = Zirium.ChildVM.call(Zirium.Safety.Crashes, :run, [plugin], config: [workers: 1])
    assert Keyword.keys(causes) == [:verifier, :pass, :threads, :nested]
    for {_way, cause} <- causes, do: assert(cause =~ ~r/^SIGSEGV in mlir::Block::getParent/)
  end

  test "so is a crash on a scheduler" do
    plugin = Zirium.TestPlugins.faulty()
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
