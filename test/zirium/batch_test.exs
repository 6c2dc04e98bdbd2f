defmodule Zirium.BatchTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.Conversion.Plan
  alias Zirium.Batch
  alias Zirium.Batch.{Error, Result}

  @moduletag timeout: 300_000

  defmodule Tally do
    use Beaver.Slang, name: "tally"

    defop add(left = Type.i32(), right = left), results: [left], verify: &distinct/1

    defp distinct(op) do
      if MLIR.equal?(add_left(op), add_right(op)), do: {:error, "counts twice"}, else: :ok
    end
  end

  defmodule Lowering do
    use Zirium.Batch.Portable

    def plan do
      Plan.new(mode: :partial)
      |> Plan.add_illegal_dialect("tally")
      |> Plan.add_legal_dialect("arith")
      |> Plan.add_conversion_pattern("tally.add", fn op, operands, rewriter ->
        MLIR.RewriterBase.replace_op(
          rewriter,
          op,
          insert(rewriter, "arith.addi", operands, :infer)
        )
      end)
    end

    def greet(_module), do: IO.puts("größe")

    def crash_unseen(module) do
      if module["test.n"] do
        ctx = MLIR.Context.create()
        MLIR.Plugin.load_dialect!(ctx, "_build/plugins/libfaulty.so")
        MLIR.Module.create(~s|"faulty.verified"() : () -> ()|, ctx: ctx)
      end
    rescue
      MLIR.HandleError -> :ok
    end

    def os_pid(_module), do: System.pid()
    def setting(_module), do: Application.get_env(:zirium, __MODULE__)
  end

  defp adding(n) do
    """
    func.func @f(%x: i32) -> i32 {
      %n = arith.constant #{n} : i32
      %sum = "tally.add"(%x, %n) : (i32, i32) -> i32
      return %sum : i32
    }
    """
  end

  defp numbered(n), do: "module attributes {test.n = #{n}} {}"
  defp number(module), do: MLIR.Attribute.value(module["test.n"])
  defp values(outcomes), do: Enum.map(outcomes, fn {:ok, result} -> result.value end)

  defp summary(outcomes) do
    Enum.map(outcomes, fn
      {:ok, result} -> result.value
      {:error, error} -> error.reason
    end)
  end

  defp lowering(opts), do: opts ++ [dialects: [Tally], steps: [Lowering.plan(), "canonicalize"]]

  # Tells the test that an item has begun, and waits for its leave.
  defp gate(test) do
    fn module ->
      send(test, {:began, number(module), self()})
      receive do: (:go -> number(module))
    end
  end

  describe "on local cores" do
    test "runs plans and pipelines, and gives each form of output" do
      assert values(Batch.run(Enum.map(1..40, &adding/1), lowering(output: {:call, "f", [100]}))) ==
               Enum.to_list(101..140)

      expected =
        mlir_opt(String.replace(adding(0), ~r/"tally.*/, "arith.addi %x, %n : i32"), [
          "--canonicalize"
        ])

      assert [{:ok, %Result{index: 0, name: "source-0", value: ^expected}}] =
               Batch.run([adding(0)], lowering([]))

      for output <- [:generic, :bytecode] do
        [value] = values(Batch.run([adding(0)], lowering(output: output)))
        assert value != expected and mlir_opt(value) == expected
        assert values(Batch.run([value])) == [expected]
      end

      assert Batch.run([]) == []
    end

    @tag :tmp_dir
    test "a bad source fails alone, and says why", %{tmp_dir: dir} do
      File.write!(Path.join(dir, "good.mlir"), adding(1))

      sources = [
        {:file, Path.join(dir, "absent.mlir")},
        {"torn.mlir", "\nfunc.func @f("},
        String.replace(adding(1), "%x, %n", "%x, %x"),
        42,
        "func.func private @g()",
        {:file, Path.join(dir, "good.mlir")}
      ]

      outcomes = Batch.run(sources, lowering(output: {:call, "f", [1]}))
      assert summary(outcomes) == [:read, :parse, :parse, :read, :output, 2]
      [absent, torn, twice | _] = Keyword.values(outcomes)

      assert Exception.message(absent) =~ "absent.mlir: cannot read the file: no such file"
      assert [%Zirium.Diagnostic{kind: :syntax, file: "torn.mlir", line: 2}] = torn.diagnostics
      assert Exception.message(twice) =~ ~r/source-2:3:10: error: .*counts twice/
    end

    test "a failing step fails its item" do
      stuck = Plan.add_illegal_dialect(Plan.new(mode: :partial), "tally")
      invalidate = &MLIR.Operation.erase(find(&1, "func.return"))

      for {step, reason, text} <- [
            {stuck, :step, "tally.add"},
            {"no-such-pass", :step, "no-such-pass"},
            {invalidate, :step, "does not verify"},
            {fn _ -> raise "boom" end, :step, "boom"},
            {fn _ -> {:error, :declined} end, :step, ":declined"},
            {fn _ -> Process.exit(self(), :kill) end, :crashed, "killed"}
          ] do
        assert [error: %Error{reason: ^reason} = error] =
                 Batch.run([adding(1)], dialects: [Tally], steps: step)

        assert error.detail =~ text
      end
    end

    test "warnings come with the result" do
      warn = &MLIR.Diagnostic.emit(MLIR.Operation.location(&1), "odd", :warning)
      [ok: result] = Batch.run([adding(1)], dialects: [Tally], steps: {"w", "func.func", warn})
      assert [%{severity: :warning, kind: :transformation, line: 1}] = result.diagnostics
    end

    @tag :tmp_dir
    test "reads IRDL dialects and a registry's syntax", %{tmp_dir: dir} do
      path = Path.join(dir, "tally.irdl.mlir")
      File.write!(path, "#{Tally.__slang_dialect__(MLIR.Context.create())}")
      assert [ok: _, error: _] = Batch.run([adding(1), ~s["tally.add"() : () -> ()]], irdl: path)

      File.write!(path, "irdl.dialect")
      assert summary(Batch.run([""], irdl: path)) == [:setup]

      source = """
      func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
        %unused = arith.constant 1 : i32
        %y = stablehlo.abs %x : tensor<2xf32>
        return %y : tensor<2xf32>
      }
      """

      registry = Zirium.DialectRegistry.from_name!("stablehlo")

      assert [text, :parse] =
               summary(Batch.run([source, "odd.op 1"], registry: registry, steps: "cse"))

      assert text =~ "= stablehlo.abs %" and not (text =~ "arith.constant")
    end

    test "keeps the order, and takes no more sources while the first is slow" do
      test = self()
      sources = Stream.map(0..7, &tap(numbered(&1), fn _ -> send(test, {:taken, &1}) end))
      opts = [output: gate(test), max_concurrency: 2, max_pending: 4]
      task = Task.async(fn -> Batch.run(sources, opts) end)

      assert_receive {:began, 0, first}, 60_000
      assert_receive {:began, 1, second}, 60_000
      refute_receive {:began, _, _}, 100
      send(second, :go)

      for n <- 2..3 do
        assert_receive {:began, ^n, pid}, 60_000
        send(pid, :go)
      end

      assert_received {:taken, 3}
      refute_receive {:taken, 4}, 200
      send(first, :go)

      for n <- 4..7 do
        assert_receive {:began, ^n, pid}, 60_000
        send(pid, :go)
      end

      assert values(Task.await(task, 60_000)) == Enum.to_list(0..7)
    end

    test "an endless stream can be halted, and leaves no message behind" do
      endless = Stream.map(Stream.iterate(0, &(&1 + 1)), &numbered/1)
      stream = Batch.stream(endless, output: &number/1)
      for _again <- 1..2, do: assert(values(Enum.take(stream, 5)) == [0, 1, 2, 3, 4])
      refute_received _
    end

    test "work ends when the stream halts, and when its consumer dies" do
      for ending <- [:halt, :kill] do
        opts = [output: gate(self()), max_concurrency: 2]

        consumer =
          spawn(fn -> [numbered(0), numbered(1)] |> Batch.stream(opts) |> Enum.take(1) end)

        assert_receive {:began, 0, first}, 60_000
        assert_receive {:began, 1, second}, 60_000
        monitor = Process.monitor(second)
        if ending == :halt, do: send(first, :go), else: Process.exit(consumer, :kill)
        assert_receive {:DOWN, ^monitor, _, _, :killed}, 60_000
      end
    end

    test "an item that runs for too long fails" do
      opts = [output: gate(self()), timeout: 10, max_concurrency: 1]
      assert summary(Batch.run([numbered(0), numbered(1)], opts)) == [:timeout, :timeout]
    end

    test "mistakes in the options raise before anything runs" do
      for {opts, message} <- [
            {[node: []], ~r/unsupported Batch options: \[:node\].*:nodes/},
            {[nodes: []], ~r/:nodes must be/},
            {[dialects: [Enum]], ~r/uses Beaver.Slang/},
            {[steps: [1]], ~r/a step is a plan/},
            {[output: :json], ~r/:output must be/},
            {[registry: "stablehlo"], ~r/expected a registry/},
            {[context: [threads: 1]], ~r/:threads/},
            {[max_pending: 0], ~r/:max_pending must be/},
            {[timeout: -1], ~r/:timeout must be/},
            {[isolated: true, output: &number/1], ~r/BatchTest has no .beam.*Batch.Portable/}
          ] do
        assert_raise ArgumentError, message, fn -> Batch.stream([], opts) end
      end
    end
  end

  describe "isolated" do
    defp program(body), do: "func.func @f(%x: i32) -> i32 {\n#{body}\nreturn %x : i32\n}"

    test "a program that crashes fails its item alone" do
      null_store = """
      %null = llvm.mlir.zero : !llvm.ptr
      llvm.store volatile %x, %null : i32, !llvm.ptr
      """

      exits = "func.func private @_exit(i32)\n" <> program("call @_exit(%x) : (i32) -> ()")
      sources = [adding(1), program(null_store), adding(2), exits, adding(3)]

      outcomes =
        Batch.run(
          sources,
          lowering(output: {:call, "f", [7]}, isolated: true, max_concurrency: 2)
        )

      assert summary(outcomes) == [8, :crashed, 9, :crashed, 10]

      assert for({:error, error} <- outcomes, do: Exception.message(error)) == [
               "source-1: its isolated VM was killed by SIGSEGV",
               "source-3: its isolated VM exited with status 7"
             ]
    end

    test "a plugin that crashes fails its item alone" do
      plugin = Zirium.TestPlugins.build("brittle", "test/fixtures/plugins/brittle.cpp")
      sources = ["", "module attributes {brittle.touch} {}", ""]
      outcomes = Batch.run(sources, dialect_plugins: [plugin], isolated: true, max_concurrency: 1)

      assert [ok: _, error: error, ok: _] = outcomes
      assert error.detail == "its isolated VM was killed by SIGKILL"
    end

    test "a VM is replaced after a crash that it contained, even one that a step hid" do
      sources = ["", "nope", "", ~s|"faulty.verified"() : () -> ()|, "", numbered(1), ""]

      opts = [
        dialect_plugins: [Zirium.TestPlugins.faulty()],
        steps: &Lowering.crash_unseen/1,
        output: &Lowering.os_pid/1
      ]

      outcomes = Batch.run(sources, opts ++ [isolated: true, max_concurrency: 1])
      assert [first, :parse, first, :parse, second, second, third] = summary(outcomes)
      assert first != second and second != third
      assert Exception.message(elem(Enum.at(outcomes, 3), 1)) =~ "MLIR crashed"
    end

    test "a program that never ends is stopped" do
      forever = """
      func.func private @pause() -> i32
      func.func @f() -> i32 {
        %never = call @pause() : () -> i32
        return %never : i32
      }
      """

      opts = [output: {:call, "f", []}, isolated: true, timeout: 2_000]
      assert summary(Batch.run([forever], opts)) == [:timeout]
    end

    test "what a callback prints comes here" do
      run = fn -> [ok: _] = Batch.run([""], steps: &Lowering.greet/1, isolated: true) end
      assert ExUnit.CaptureIO.capture_io(run) == "größe\n"
    end

    test "a VM serves many items, has this one's settings, and ends with the batch" do
      Application.put_env(:zirium, Lowering, :inherited)
      on_exit(fn -> Application.delete_env(:zirium, Lowering) end)
      opts = [isolated: true, max_concurrency: 1]
      assert values(Batch.run([""], [output: &Lowering.setting/1] ++ opts)) == [:inherited]

      assert [pid, pid] = values(Batch.run(["", ""], [output: &Lowering.os_pid/1] ++ opts))
      assert pid != System.pid()
      assert eventually(fn -> not File.exists?("/proc/#{pid}") end)
    end
  end
end
