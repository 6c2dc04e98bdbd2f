defmodule Beaver.MLIR.PassTest do
  use ExUnit.Case, async: true

  import ExUnit.CaptureLog

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Attribute, Diagnostic, HandleError, Operation, PassManager, Transform}

  # A callback's process lists the test among its callers.
  defmodule Spy do
    def tell(event), do: send(hd(Process.get(:"$callers")), event)
  end

  defmodule Numbering do
    use MLIR.Pass, on: "func.func"

    def initialize(_ctx, nil), do: {:ok, 0}
    def clone(count), do: count + 100

    def run(function, count) do
      Operation.set_attribute(function, :number, Attribute.index(count))
      count + 1
    end

    def destruct(count), do: Spy.tell({:destruct, count})
  end

  for {module, outcome} <- [
        {Refuses, quote(do: {:error, :half_made})},
        {Malformed, quote(do: :fine)},
        {Raises, quote(do: raise("no start"))},
        {Hangs, quote(do: Process.sleep(:infinity))}
      ] do
    contents =
      quote do
        use MLIR.Pass
        def initialize(_ctx, _state), do: unquote(outcome)
        def run(_op, _state), do: Spy.tell(:ran)
        def destruct(state), do: Spy.tell({:destruct, state})
      end

    Module.create(Module.concat(__MODULE__, module), contents, Macro.Env.location(__ENV__))
  end

  defmodule Messy do
    use MLIR.Pass
    def destruct(_state), do: raise("no end")
  end

  setup do
    source = """
    func.func @a() -> i32 {
      %one = arith.constant 1 : i32
      %two = arith.addi %one, %one : i32
      return %two : i32
    }
    func.func @b() { return }
    """

    %{module: MLIR.Module.create!(source, ctx: MLIR.Context.create())}
  end

  defp numbers(module) do
    for function <- Operation.descendants(module, "func.func"),
        do: Attribute.value(function[:number])
  end

  defp failure(module, pass, opts \\ []) do
    assert {:error, diagnostics} = module |> Composer.append(pass) |> Composer.run(opts)
    Diagnostic.format(diagnostics)
  end

  test "state passes from op to op and from run to run, in a copy", %{module: module} do
    manager = module |> Composer.append(Numbering) |> Composer.init()
    assert PassManager.run(manager, module) == {:ok, []}
    assert numbers(module) == [100, 101]
    assert PassManager.run(manager, module) == {:ok, []}
    assert numbers(module) == [102, 103]

    refute_received {:destruct, _}
    PassManager.destroy(manager)
    assert Process.info(self(), :messages) == {:messages, [destruct: 104, destruct: 0]}
  end

  test "a manager that is collected destructs its passes", %{module: module} do
    module |> Composer.append(Numbering) |> Composer.init() |> PassManager.run(module)
    :erlang.garbage_collect()
    assert_receive {:destruct, 102}, 5_000
  end

  test "a pass that never ran is destructed too", %{module: module} do
    module |> Composer.append(Numbering) |> Composer.init() |> PassManager.destroy()
    assert_received {:destruct, nil}
  end

  test "functions see the IR between upstream passes", %{module: module} do
    test = self()
    count = {"count", "builtin.module", &send(test, length(Operation.descendants(&1)))}
    names = {"names", "any", fn op, seen -> send(test, [Operation.name(op) | seen || []]) end}

    composer =
      module
      |> Composer.append([count, Transform.canonicalize(), count])
      |> Composer.nested("func.func", names)

    assert Composer.to_pipeline(composer) =~
             ~r/^builtin.module\(count,canon.*,func.func\(names\)\)$/

    Composer.run!(composer)
    {:messages, messages} = Process.info(self(), :messages)
    assert messages == [6, 5, ["func.func"], ["func.func", "func.func"]]
  end

  test "later passes know the dialects that an Elixir pass first used" do
    module = MLIR.Module.create!("module {}\nmodule {}", ctx: MLIR.Context.create())

    declare = fn inner ->
      source = MLIR.Module.create!("func.func @f() { return }", ctx: MLIR.context(inner))
      function = Operation.clone(MLIR.SymbolTable.lookup(source, "f"))
      inner |> MLIR.Module.body() |> MLIR.Block.append(function)
    end

    passes = [{"declare", "any", declare}, "convert-to-llvm"]
    module |> Composer.nested("builtin.module", passes) |> Composer.run!()
    assert length(Operation.descendants(module, "llvm.func")) == 2
  end

  test "a pass may run a pipeline on its own op", %{module: module} do
    fold = {"fold", "func.func", &(&1 |> Transform.canonicalize() |> Composer.run!())}
    module |> Composer.append(fold) |> Composer.run!()
    assert MLIR.to_string(module) =~ "arith.constant 2"
  end

  test "a pass's diagnostics come with the result, and its handles end", %{module: module} do
    test = self()

    warn = fn function ->
      Diagnostic.emit(Operation.location(function), "look here", :warning)
      send(test, Operation.descendants(function, "arith.addi"))
    end

    assert {:ok, _, [{:warning, _, "look here", []}, _]} =
             module |> Composer.append({"warn", "func.func", warn}) |> Composer.run()

    assert_received [add]
    assert_raise HandleError, fn -> Operation.name(add) end
  end

  describe "run fails" do
    test "on an exception, a throw, an exit or an error, with its text", %{module: module} do
      for {fun, text} <- [
            {fn _ -> raise "boom" end,
             ~r/-:1:1: pass 'p' failed: .*RuntimeError.* boom\n.*pass_test/},
            {fn _ -> throw(:ball) end, ~r/throw.*:ball/},
            {fn _ -> exit(:door) end, ~r/exit.*:door/},
            {fn _ -> {:error, "no luck"} end, ~r/pass 'p' failed: no luck$/},
            {fn _ -> {:error, %ArgumentError{message: "no plan"}} end, ~r/failed: no plan$/},
            {fn _ -> Process.exit(self(), :kill) end, ~r/process is not alive/}
          ] do
        assert failure(module, [{"p", "func.func", fun}, Transform.canonicalize()]) =~ text
        assert MLIR.to_string(MLIR.verify!(module)) =~ "arith.addi"
      end
    end

    test "at a location of its choice, without a stack trace", %{module: module} do
      refuse = fn root, _state ->
        [add] = Operation.descendants(root, "arith.addi")
        MLIR.Pass.fail!(Operation.location(add), "no sums")
      end

      assert failure(module, {"p", "builtin.module", refuse}) ==
               "\nat -:3:10: no sums\nat -:0:0: pass 'p' failed: no sums"
    end

    test "at the timeout, which ends the callback's process", %{module: module} do
      hang = fn _ ->
        Spy.tell(self())
        Process.sleep(:infinity)
      end

      manager = module |> Composer.append({"p", "any", hang}) |> Composer.init(timeout: 1000)

      for _run <- 1..2 do
        assert {:error, [{:error, _, message, _}]} = PassManager.run(manager, module)
        assert message =~ "did not return within 1000 ms"
        assert_received process
        refute Process.alive?(process)
      end
    end

    test "when the pass erases its own op or changes another", %{module: module} do
      assert failure(module, {"p", "func.func", &Operation.erase/1}) =~
               "cannot be moved, replaced or erased"

      outside = &Operation.set_attribute(Operation.parent(&1), :"x.y", "1")
      assert failure(module, {"p", "func.func", outside}) =~ "is outside"
    end

    test "when the pass leaves IR that does not verify", %{module: module} do
      break = {"break", "func.func", &Operation.remove_attribute(&1, :function_type)}
      assert failure(module, [break, "cse"], verifier: false) =~ "function_type"
    end
  end

  test "without the verifier, Elixir passes may hand each other invalid IR", %{module: module} do
    break = {"break", "builtin.module", &Operation.set_attribute(&1, :undotted, "1")}
    mend = {"mend", "builtin.module", &Operation.remove_attribute(&1, :undotted)}

    assert {:ok, _, []} =
             module |> Composer.append([break, mend]) |> Composer.run(verifier: false)

    assert failure(module, [break, mend]) =~ "dialect-prefixed"
  end

  test "a failed initialize stops the run, and destruct gets what it left", %{module: module} do
    for {pass, text, state} <- [
          {__MODULE__.Refuses, ":half_made", :half_made},
          {__MODULE__.Malformed, "got: :fine", nil},
          {__MODULE__.Raises, "no start", nil}
        ] do
      message = failure(module, pass)
      assert message =~ "Fail to initialize a pass implemented in Elixir"
      assert message =~ text
      assert_received {:destruct, ^state}
    end

    assert failure(module, __MODULE__.Hangs, timeout: 50) =~ "did not return within 50 ms"
    refute_received _anything
  end

  test "an exception in destruct is logged, and the others still run", %{module: module} do
    log = capture_log(fn -> module |> Composer.append([Messy, Numbering]) |> Composer.run!() end)
    assert log =~ "no end"
    assert_received {:destruct, 102}
  end
end
