defmodule Beaver.MLIR.EngineCallsTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{Buffer, ExecutionEngine}

  defp engine(source, opts),
    do: ExecutionEngine.create!(parse(MLIR.Context.create(), source), [lower: true] ++ opts)

  @calling """
  func.func private @split(i8, f32, i1, i128) -> (i1, f64, i128)
  func.func private @reverse(memref<?xi16>) -> memref<?xi16>
  func.func private @tell(i32)
  func.func @scalars(%a: i8, %b: f32, %c: i1, %d: i128) -> (i1, f64, i128) {
    %r:3 = call @split(%a, %b, %c, %d) : (i8, f32, i1, i128) -> (i1, f64, i128)
    return %r#0, %r#1, %r#2 : i1, f64, i128
  }
  func.func @buffers(%m: memref<?xi16>) -> memref<?xi16> {
    %r = call @reverse(%m) : (memref<?xi16>) -> memref<?xi16>
    return %r : memref<?xi16>
  }
  func.func @twice(%n: i32) {
    call @tell(%n) : (i32) -> ()
    call @tell(%n) : (i32) -> ()
    return
  }
  """

  defp functions(tell) do
    %{
      split: fn a, b, c, d -> [not c, a * b, d + 1] end,
      reverse: &Buffer.new(Enum.reverse(Buffer.to_list(&1)), :i16),
      tell: tell,
      undeclared: & &1
    }
  end

  for isolated <- [false, true] do
    describe "with isolated: #{isolated}, Elixir functions" do
      test "take and give scalars and buffers" do
        engine = engine(@calling, functions: functions(& &1), isolated: unquote(isolated))

        assert ExecutionEngine.call(engine, "scalars", [-3, 0.5, false, 2 ** 100]) ==
                 {:ok, [true, -1.5, 2 ** 100 + 1]}

        assert ExecutionEngine.call!(engine, "buffers", [Buffer.new([1, 2, 3], :i16)]) ==
                 Buffer.new([3, 2, 1], :i16)
      end

      test "end the call at once when they fail, and the next call works" do
        test = self()

        tell = fn n ->
          send(test, {:told, n})
          if n == 1, do: raise("one is too few")
          if n == 2, do: Process.sleep(:infinity)
          if n == 3, do: Process.exit(self(), :kill)
        end

        engine =
          engine(@calling, functions: functions(tell), timeout: 500, isolated: unquote(isolated))

        for {n, cause} <- [{1, "one is too few"}, {2, "within 500 ms"}, {3, "not alive"}] do
          assert {:error, text} = ExecutionEngine.call(engine, "twice", [n])
          assert text =~ ~s("tell" failed) and text =~ cause
          assert_received {:told, ^n}
          refute_received {:told, ^n}
          assert ExecutionEngine.call(engine, "twice", [0]) == {:ok, nil}
        end

        assert {:error, text} = ExecutionEngine.call(engine, "scalars", [1, :nan, true, 0])
        assert text =~ "ArithmeticError"
      end

      test "serve many callers at once" do
        engine = engine(@calling, functions: functions(& &1), isolated: unquote(isolated))
        call = &ExecutionEngine.call!(engine, "scalars", [1, 1, true, &1])

        results =
          for {:ok, [_, _, n]} <- Task.async_stream(1..200, call, max_concurrency: 8), do: n

        assert results == Enum.to_list(2..201)
      end
    end
  end

  test "a function may call its own engine" do
    {:ok, holder} = Agent.start_link(fn -> nil end)

    tell =
      &if(&1 > 0, do: ExecutionEngine.call!(Agent.get(holder, fn it -> it end), "twice", [&1 - 1]))

    engine = engine(@calling, functions: functions(tell))
    Agent.update(holder, fn _ -> engine end)
    assert ExecutionEngine.call(engine, "twice", [3]) == {:ok, nil}
  end

  test "a result of the wrong type, and a name that the module defines, are errors" do
    engine =
      engine(@calling, functions: %{functions(& &1) | split: fn _, _, _, _ -> [1.5, 1, 1] end})

    assert {:error, text} = ExecutionEngine.call(engine, "scalars", [1, 1, true, 1])
    assert text =~ "1.5 does not fit in i1"

    assert_raise ArgumentError, ~r/"twice" .* the module defines it/, fn ->
      engine(@calling, functions: [twice: & &1])
    end
  end

  @faulty """
  llvm.func @exit(i32)
  func.func @divide(%a: i32) -> i32 {
    %c = arith.constant 12 : i32
    %q = arith.divsi %c, %a : i32
    return %q : i32
  }
  func.func @store(%a: i64) {
    %p = llvm.inttoptr %a : i64 to !llvm.ptr
    llvm.store %a, %p : i64, !llvm.ptr
    return
  }
  func.func @deep(%a: i32) -> i32 {
    %b = call @deep(%a) : (i32) -> i32
    %c = arith.xori %a, %b : i32
    return %c : i32
  }
  func.func @leave(%a: i32) {
    llvm.call @exit(%a) : (i32) -> ()
    return
  }
  func.func @spin(%a: i32) {
    cf.br ^again
  ^again:
    cf.br ^again
  }
  """

  test "an isolated engine outlives what its code does" do
    engine = engine(@faulty, isolated: true, opt_level: 0)

    for {name, timeout, cause} <- [
          {"divide", nil, "divided by zero"},
          {"store", nil, "SIGSEGV"},
          {"deep", nil, "overflowed its stack"},
          {"leave", :infinity, "its process exited"},
          {"spin", 100, "within 100 ms"}
        ] do
      assert {:error, text} = ExecutionEngine.call(engine, name, [0], timeout: timeout)
      assert text =~ cause
      assert ExecutionEngine.call(engine, "divide", [4]) == {:ok, 3}
    end
  end

  test "its process ends with the engine, and with a caller that it keeps waiting" do
    source =
      @faulty <>
        "func.func private @getpid() -> i32\nfunc.func @pid() -> i32 { %p = call @getpid() : () -> i32\n return %p : i32 }"

    engine = engine(source, isolated: true)
    gone? = &eventually(fn -> not File.exists?("/proc/#{&1}") end)

    first = ExecutionEngine.call!(engine, "pid")
    caller = spawn(fn -> ExecutionEngine.call(engine, "spin", [0]) end)
    assert eventually(fn -> Process.info(caller, :status) == {:status, :waiting} end)
    Process.exit(caller, :kill)
    assert gone?.(first)

    second = ExecutionEngine.call!(engine, "pid")
    ExecutionEngine.destroy(engine)
    assert gone?.(second)
  end

  test "only an isolated engine takes a timeout, and one reports what does not compile" do
    assert {:error, "only an engine with `isolated: true`" <> _} =
             ExecutionEngine.call(engine(@faulty, []), "spin", [0], timeout: 1)

    assert_raise ArgumentError, ~r/at -:2:1: .*func.func/s, fn ->
      ExecutionEngine.create!(parse(MLIR.Context.create(), @faulty), isolated: true)
    end
  end

  test "buffers go to and from Nx's terms" do
    for type <- [s: 8, s: 64, u: 16, f: 16, bf: 16, f: 64, c: 64, c: 128] do
      data = :binary.copy(<<7>>, 6 * div(elem(type, 1), 8))
      assert Buffer.to_nx(Buffer.from_nx(data, {2, 3}, type)) == {data, {2, 3}, type}
    end

    assert Buffer.to_list(Buffer.from_nx(<<1.5::float-little-32>>, {}, {:f, 32})) == 1.5
    assert_raise ArgumentError, ~r/no type for i3/, fn -> Buffer.to_nx(Buffer.new(1, :i3)) end
    assert_raise ArgumentError, ~r/\{:s, 4\}/, fn -> Buffer.from_nx(<<>>, {0}, {:s, 4}) end
  end
end
