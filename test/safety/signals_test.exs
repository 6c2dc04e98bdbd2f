defmodule Zirium.Safety.SignalsTest do
  use ExUnit.Case, async: true

  alias Zirium.ChildVM
  alias Zirium.Safety.Neighbour

  @moduletag timeout: 600_000

  @null_store "llvm.store volatile %size, %null : i64, !llvm.ptr"

  defp crash(body, opts \\ []),
    do: ChildVM.run("IO.puts(#{inspect(Neighbour)}.crash(#{inspect(body)}))", opts)

  test "the handler takes the signals of faults, and no others" do
    # ILL, TRAP, ABRT, BUS, FPE and SEGV
    assert ChildVM.call(Neighbour, :taken_signals, [Neighbour.build()]) == [4, 5, 6, 7, 8, 11]
  end

  test "`contain_crashes: false` installs no handler, and a fault ends the VM" do
    off = [config: [contain_crashes: false]]
    assert ChildVM.call(Neighbour, :taken_signals, [Neighbour.build()], off) == []
    assert {_output, 139} = crash(@null_store, off)
  end

  test "an earlier handler gets its own faults with their addresses, before and after ours" do
    assert [{"SIGSEGV" <> _, :ok} = turn, turn, turn] =
             ChildVM.call(Neighbour, :alternate, [Neighbour.build(), @null_store])
  end

  test "a fault in the C library is contained where it leaves the library sound" do
    assert {"SIGABRT" <> _, 0} = crash("llvm.call @abort() : () -> ()")
    assert {"SIGSEGV" <> _, 0} = crash("%n = llvm.call @strlen(%null) : (!llvm.ptr) -> i64")
  end

  test "a corrupt heap ends the VM" do
    assert {output, 134} =
             crash("""
             %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
             llvm.call @free(%memory) : (!llvm.ptr) -> ()
             llvm.call @free(%memory) : (!llvm.ptr) -> ()
             """)

    assert output =~ "double free"
  end
end
