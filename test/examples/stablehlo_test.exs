Code.require_file("../../examples/stablehlo/load.exs", __DIR__)

defmodule Examples.StableHLOTest do
  use Zirium.Case, dialects: [StableHLO, CHLO]

  import ExUnit.CaptureIO

  alias Beaver.MLIR
  alias Beaver.MLIR.Buffer
  alias StableHLO.{Check, CLI, Program}

  @folder Path.expand("../../examples/stablehlo/programs", __DIR__)

  defp fixture(name), do: File.read!(Path.join(@folder, "#{name}.mlir"))

  defp run(paths) do
    {{status, output}, _progress} = with_io(:stderr, fn -> with_io(fn -> CLI.main(paths) end) end)
    {status, output}
  end

  for path <- Path.wildcard(Path.join(@folder, "*.mlir")), name = Path.basename(path, ".mlir") do
    test "#{name} reads back as it is printed, and gives XLA's results", %{ctx: ctx} do
      source = fixture(unquote(name))
      module = Program.parse!(source, ctx)
      generic = MLIR.to_string(module, generic: true)
      quoted = &Regex.scan(~r/"(stablehlo|chlo)\.\w+"\(/, &1)

      assert quoted.(to_string(module)) == quoted.(source)

      for text <- [to_string(module), generic],
          do: assert(MLIR.to_string(Program.parse!(text, ctx), generic: true) == generic)

      assert source =~ "@check."
      assert source |> Program.compile!(opt_level: 0) |> Program.call!([]) == []
    end
  end

  test "the lowered program is upstream's alone", %{ctx: ctx} do
    module = Program.parse!(fixture("scan"), ctx)
    Program.lower!(module)
    assert Zirium.IRHelpers.mlir_opt(to_string(module)) =~ "scf.while"
  end

  @tag :tmp_dir
  test "a wrong op fails its check, and no bad file stops the rest", %{tmp_dir: dir} do
    for {name, text} <- [
          a_wrong: String.replace(fixture("scan"), "stablehlo.multiply", "stablehlo.add"),
          b_broken: "func.func @main(",
          c_foreign: String.replace(fixture("scan"), "check.expect_eq", "lapack.solve"),
          d_mainless: "",
          e_saved_on_windows: "\uFEFF" <> String.replace(fixture("scan"), "\n", "\r\n")
        ],
        do: File.write!(Path.join(dir, "#{name}.mlir"), text)

    assert {1, output} = run([dir, Path.join(dir, "absent.mlir")])
    assert output =~ ~r/a_wrong.mlir\n.*check.expect_eq.*numbers differ/
    assert output =~ ~r/b_broken.mlir:1:\d+: expected/
    assert output =~ "@lapack.solve is not supported"
    assert output =~ "has no @main"
    assert output =~ "no such file"
    assert String.ends_with?(output, "\n1 of 6 pass\n")
    assert run([Path.join(dir, "e_saved_on_windows.mlir")]) == {0, "1 of 1 pass\n"}
  end

  test "each check allows what it says, and no more" do
    halves = &Buffer.from_binary(<<&1::little-16>>, [], :f16)
    singles = &Buffer.new(&1, :f32)
    pair = &Buffer.new({1.0, &1}, "complex<f32>")

    for {check, left, right, agree?} <- [
          {"close", halves.(0x3C00), halves.(0x3C03), true},
          {"close", halves.(0x3C00), halves.(0x3C04), false},
          {"close", halves.(0x8001), halves.(0x0002), true},
          {"close", halves.(0x7BFF), halves.(0x7C00), false},
          {"eq", halves.(0x7E00), halves.(0xFE01), true},
          {"eq", halves.(0x3C00), halves.(0x3C01), false},
          {"close", Buffer.new(1, :i32), Buffer.new(2, :i32), false},
          {"almost_eq", singles.([1, :nan]), singles.([1.0009, :nan]), true},
          {"almost_eq", singles.([1, 2]), singles.([1.0011, 2]), false},
          {"almost_eq", singles.(:nan), singles.(0), false},
          {"almost_eq", pair.(2.0), pair.(2.1), false}
        ] do
      run = fn -> Check.calls()["check.expect_#{check}"].(left, right) end
      if agree?, do: assert(run.() == :ok), else: assert_raise(RuntimeError, ~r/differ/, run)
    end
  end

  test "main's arguments keep their signs" do
    source = "func.func @main(%x: tensor<ui8>) -> tensor<ui8> { return %x : tensor<ui8> }"
    assert Program.run!(source, [Buffer.new(200, :ui8)]) == [Buffer.new(200, :ui8)]

    assert_raise ArgumentError, ~r/"ui8".*"i8"/, fn ->
      Program.run!(source, [Buffer.new(1, :i8)])
    end
  end

  test "verifiers name the rule that is broken" do
    for {op, result, problem} <- [
          {"transpose %m, dims = [0, 0] : (T) ->", "2x3xf32", "distinct dimensions"},
          {"transpose %m, dims = [1, 0] : (T) ->", "2x3xf32", "give (tensor<3x2xf32>)"},
          {"reshape %m : (T) ->", "7xf32", "cannot make 7"},
          {"slice %m [0:2, 1:4] : (T) ->", "2x3xf32", "1:4:1 is no range within 3"},
          {"broadcast_in_dim %m, dims = [0, 1] : (T) ->", "2x4xf32", "3 to 4"},
          {"dot_general %m, %m, contracting_dims = [1] x [0] : (T, T) ->", "2x3xf32",
           "cannot contract"},
          {"compare LT, %m, %m : (T, T) ->", "3x2xi1", "shape"},
          {"popcnt %m :", "2x3xf32", "builtin.integer"},
          {"reduce(%m init: %s) applies stablehlo.add across dimensions = [2] : (T, tensor<f32>) ->",
           "2xf32", "below 2"}
        ] do
      text =
        "func.func @f(%m: T, %s: tensor<f32>) {\n%0 = stablehlo.#{op} tensor<#{result}>\nreturn\n}"

      assert_diagnostics String.replace(text, ~r/\bT\b/, "tensor<2x3xf32>"), [
        {:error, 2, problem}
      ]
    end
  end

  test "builders infer the results", %{ctx: ctx} do
    use Beaver

    mlir ctx: ctx do
      module do
        matrix = StableHLO.iota(iota_dimension: 0) >>> ~t{tensor<2x3xf32>}

        product =
          StableHLO.dot_general(matrix, matrix,
            dot_dimension_numbers: StableHLO.dot([], [], [0], [0])
          ) >>> :infer

        same = StableHLO.compare(product, product, comparison_direction: :EQ) >>> :infer
      end
    end

    assert to_string(MLIR.Value.type(same)) == "tensor<3x3xi1>"
  end
end
