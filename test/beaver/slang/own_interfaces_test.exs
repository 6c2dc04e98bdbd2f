defmodule Beaver.Slang.OwnInterfacesTest do
  # Capturing standard error is not safe beside other tests.
  use ExUnit.Case

  import Beaver.Slang, only: [definterface: 2]
  import Zirium.Dialects

  alias Beaver.{Composer, MLIR}

  definterface Cost do
    def cycles(op)
    def energy(op, volts), do: cycles(op) * volts
  end

  defmodule Chip do
    use Beaver.Slang, name: "chip", interfaces: [{Cost, cycles: 1}]

    defop nop()
    defop wait(), attributes: [count: integer()], interfaces: [{Cost, cycles: &wait_count/1}]
    defop burn(), interfaces: [{Cost, cycles: 2, energy: fn _op, volts -> volts * volts end}]
  end

  @source """
  "chip.nop"() : () -> ()
  "chip.wait"() {count = 5} : () -> ()
  "chip.burn"() : () -> ()
  %0 = arith.constant 1 : i8
  """

  test "a pass calls it on ops, dialects and attachments alike" do
    ctx = context(Chip)
    Cost.attach(ctx, "arith", cycles: 0)
    test = self()

    measure = fn root ->
      send(
        test,
        for(op <- MLIR.Operation.descendants(root), do: {Cost.cycles(op), Cost.energy(op, 3)})
      )

      :ok
    end

    ctx
    |> parse!(@source)
    |> Composer.append({"measure", "builtin.module", measure})
    |> Composer.run!()

    assert_received [{1, 3}, {5, 15}, {2, 9}, {0, 0}]
  end

  test "an op without it says so" do
    [constant] = ops(parse!(context(Chip), @source), "arith.constant")
    refute Cost.implemented?(constant)

    assert_raise ArgumentError, ~r/'arith.constant' does not implement .*Cost/, fn ->
      Cost.cycles(constant)
    end
  end

  defp compile(declarations) do
    module = "Faulty#{System.unique_integer([:positive])}"

    Code.compile_string(
      ~s(defmodule #{module} do\nuse Beaver.Slang, name: "f"\n#{declarations}\nend)
    )
  end

  test "an implementation is checked at compile time" do
    for {given, cause} <- [
          {"energy: 1", "requires the :cycles callback"},
          {"cycles: 1, heat: 2", ":heat"},
          {"cycles: fn _, _ -> 1 end", "arity 1"}
        ] do
      error =
        assert_raise ArgumentError, fn ->
          compile("defop o(), interfaces: [{#{inspect(Cost)}, #{given}}]")
        end

      assert error.message =~ "nofile:3" and error.message =~ cause
    end
  end

  test "accessors that share a name, and a format that may be misread, get a warning" do
    for {declarations, cause} <- [
          {"defop a(b_c = any())\ndefop a_b(c = any())", "a_b_c/1 belongs to f.a, so c of f.a_b"},
          {"defop a(b = any())\ndefop a_b()", "a_b/1 belongs to f.a_b, so b of f.a"},
          {~s|defop a(), attributes: [b: optional(any())], format: "($b^)? attr-dict"|,
           "cannot always be read back: an op with only a dictionary"}
        ] do
      assert ExUnit.CaptureIO.capture_io(:stderr, fn -> compile(declarations) end) =~ cause
    end
  end
end
