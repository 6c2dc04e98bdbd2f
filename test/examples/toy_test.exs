Code.require_file("../../examples/toy/load.exs", __DIR__)

defmodule Examples.ToyTest do
  use ExUnit.Case, async: true

  import ExUnit.CaptureIO
  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, Location, Operation}
  alias Zirium.{Dialects, RandomToy}

  @matrix [[1, 2, 3], [4, 5, 6]]
  @sample File.read!("examples/toy/programs/network.toy")

  defp compile(source, stage, arguments \\ []) do
    assert {:ok, module} = Toy.compile(source, stage, arguments: arguments)
    module
  end

  defp canonical(body), do: names(compile("fn main(x) { #{body} }", :canonical, [@matrix]))

  defp signatures(module, name) do
    for function <- Operation.descendants(module, name), into: %{} do
      {Attribute.value(function[:sym_name]), to_string(function[:function_type])}
    end
  end

  describe "random programs" do
    for seeds <- Enum.chunk_every(1..60, 10) do
      test "give what plain Elixir does, from seed #{hd(seeds)}" do
        for seed <- unquote(seeds) do
          {source, arguments, expected} = RandomToy.generate(seed)
          assert {seed, Toy.run(source, arguments: arguments)} == {seed, {:ok, expected}}
        end
      end
    end

    test "are refused exactly when plain Elixir refuses them" do
      verdicts =
        for seed <- 101..140 do
          {source, arguments, expected} = RandomToy.generate(seed, careless: true)
          {verdict, _} = Toy.compile(source, :shaped, arguments: arguments)
          assert {seed, verdict == :error} == {seed, expected == :invalid}
          verdict
        end

      assert :ok in verdicts and :error in verdicts
    end

    test "keep every op but those of calls and fields past the canonicalizer" do
      modules =
        for seed <- 1..20 do
          {source, arguments, _expected} = RandomToy.generate(seed)
          compile(source, :canonical, arguments)
        end

      declared = MLIR.Dialect.Registry.ops("toy", ctx: MLIR.context(hd(modules)))
      gone = Enum.map(declared, &"toy.#{&1}") -- Enum.flat_map(modules, &names/1)
      assert gone == ~w(toy.call toy.cast toy.field)
    end
  end

  test "operators bind as the README says" do
    for {body, result} <- [
          {"1 + 2 * 3", 7},
          {"8 - 2 - 1", 5},
          {"2 -1", 1},
          {"- -x' as [6] * 1e1", [10, 40, 20, 50, 30, 60]},
          {"x @ x' * 2", [[28, 64], [64, 154]]},
          {"let x = 2.5e-1; let x = x + x; x # again\n", 0.5},
          {"1e308 * [10, -10,]", [:infinity, :neg_infinity]}
        ] do
      assert Toy.run("fn main(x) { #{body} }", arguments: [@matrix]) == {:ok, result}
    end
  end

  test "a result may be an argument, a literal or a view, more than once, or nothing" do
    source = """
    struct All { a, b, c, d, e, f }
    struct None {}
    fn free(x) { x }
    fn main(x) { let y = x + 1; All(free(x), y, free(y), y as [1, 2], free(7), free(None())) }
    """

    assert {:ok, {"All", fields}} = Toy.run(source, arguments: [[1, 2]])
    assert Enum.map(fields, &elem(&1, 1)) == [[1, 2], [2, 3], [2, 3], [[2, 3]], 7, {"None", []}]
    assert Toy.run("struct None {} fn main() { None() }") == {:ok, {"None", []}}
  end

  test "a function is inlined at each shape, and then goes" do
    source = "fn flip(x) { x' } fn idle(x) { x } fn main(x) { flip(flip(x)) + flip(x') }"

    assert signatures(compile(source, :shaped, [@matrix]), "toy.func") == %{
             "main" => "(tensor<2x3xf64>) -> tensor<2x3xf64>"
           }
  end

  test "the canonicalizer removes what does nothing" do
    assert canonical("x''") == ~w(toy.func toy.return)
    assert canonical("x'''") == ~w(toy.func toy.transpose toy.return)
    assert canonical("x as [6] as [3, 2]") == ~w(toy.func toy.reshape toy.return)
    assert canonical("x as [6]' as [2, 3]") == ~w(toy.func toy.return)
    assert canonical("[1, 2] as [2, 1]") == ~w(toy.func toy.constant toy.return)
    assert canonical("P(x + x, x).b } struct P { a, b") == ~w(toy.func toy.return)
  end

  test "a struct becomes its tensors, in the signature" do
    source = "struct P { a, b } fn swap(p) { P(p.b, p.a) } fn main(x) { swap(P(P(x, 1), x')) }"

    assert signatures(compile(source, :flat, [@matrix]), "func.func")["main"] ==
             "(tensor<2x3xf64>) -> " <>
               "(tensor<3x2xf64>, tensor<2x3xf64>, tensor<f64>)"
  end

  test "every stage reads back, and mlir-opt accepts the last two" do
    for stage <- Toy.stages() do
      text = to_string(compile(@sample, stage))
      refute text =~ ~s("toy.)
      assert to_string(parse(Dialects.context(Toy.Dialect), text)) == text
      if stage in [:loops, :llvm], do: assert(mlir_opt(text) == text)
    end
  end

  test "loops are located at the operator that they came from" do
    module = compile("fn main(x) {\n  x + x\n}", :loops, [@matrix])

    for name <- ~w(memref.alloc scf.for memref.load arith.addf memref.store) do
      assert Location.position(Operation.location(find(module, name))) == {"-", 2, 5}
    end
  end

  test "what is allocated and not returned is freed" do
    text = to_string(compile("fn main(x) { x + x + x + x }", :llvm, [@matrix]))
    count = &length(Regex.scan(~r/llvm.call @#{&1}\(/, text))
    assert {count.("malloc"), count.("free")} == {3, 2}
  end

  test "the verifier holds written IR to the same rules" do
    ctx = Dialects.context(Toy.Dialect)

    for {body, message} <- [
          {"%y = toy.transpose %x : tensor<1x2xf64> -> tensor<1x2xf64>",
           "has [1, 2] for its result, but needs [2, 1]"},
          {"%y = toy.call @f() : () -> tensor<1x2xf64>", "passes (), but '@f' takes"},
          {"%y = toy.call @g() : () -> tensor<1x2xf64>", "@g"}
        ] do
      source = """
      toy.func @f(%x: tensor<1x2xf64>) -> tensor<1x2xf64> {
        #{body}
        toy.return %y : tensor<1x2xf64>
      }
      """

      assert Dialects.error(ctx, source) =~ message
    end

    wrong = "toy.func @f(%x: tensor<f64>) -> tensor<1xf64> { toy.return %x : tensor<f64> }"
    assert Dialects.error(ctx, wrong) =~ "but 'toy.return' returns (tensor<f64>)"
  end

  test "each mistake is named, at its column" do
    for {source, column, reason} <- [
          {"fn main() { 1 ? 2 }", 15, ~s(unexpected character "?")},
          {"fn main() { \xFF }", 13, "unexpected character <<255>>"},
          {"let x = 1;", 1, "expected `fn` or `struct`, found `let`"},
          {"fn main() { 1 +", 16, "expected an expression, found the end of the file"},
          {"fn main() { let x = 1 x }", 23, "expected `;`, found `x`"},
          {"fn main() { [1 2] }", 16, "expected `,` or `]`, found `2`"},
          {"fn main() { [] }", 13, "a tensor cannot be empty"},
          {"fn main() { [[1], 2] }", 19, "this has shape [], but the first has [1]"},
          {"fn main() { 1e999 }", 13, "this number is too large"},
          {"fn main() { 1 as [0] }", 19, "expected a positive whole number, found `0`"},
          {"fn main() { 1 as [99999999999] }", 19, "this size is too large"},
          {"", 1, "there is no function `main`"},
          {"fn main(x) { x }", 4, "`main` takes 1 argument, but got 0"},
          {"fn main() { 1 } struct main {}", 24, "`main` is declared twice"},
          {"struct P { a, a } fn main() { 1 }", 15, "`a` is declared twice"},
          {"fn f(a, a) { a } fn main() { 1 }", 9, "`a` is declared twice"},
          {"fn main() { let total = 1; totl }", 28,
           "there is no variable `totl`; did you mean `total`?"},
          {"fn main() { f() }", 13, "there is no function or struct `f`"},
          {"struct P { a, b } fn main() { P(1) }", 31, "`P` takes 2 arguments, but got 1"},
          {"struct P { a } fn main() { P(1).b }", 33, "struct `P` has no field `b`"},
          {"struct P { a } fn main() { P(1)' }", 32, "cannot transpose struct `P`"},
          {"fn main() { [1] - [1, 2] }", 17, "cannot subtract [1] and [2]"},
          {"fn main() { [1] as [2] }", 17, "cannot reshape [1] as [2]"},
          {"fn f() { g() } fn g() { f() } fn main() { f() }", 25,
           "`f` calls itself, and so would never return"},
          {"fn f(x) { (x' @ x) as [1, 10000] } fn main() { f(f([#{inspect(Enum.to_list(1..100), limit: :infinity)}])) }",
           15, "[10000, 10000] has more than 16777216 elements"}
        ] do
      assert {:error, error} = Toy.run(source)
      assert {error.position, error.reason} == {{1, column}, reason}
      assert Exception.message(error) =~ "-:1:#{column}: error: #{reason}"
    end
  end

  test "a damaged program compiles, or gets an error at one of its lines" do
    :rand.seed(:exsss, 1)
    words = String.split(@sample, ~r/\b|(?=[^\w\s])/)

    verdicts =
      for _ <- 1..200 do
        damage = Enum.random(["", Enum.random(words)])
        source = words |> List.replace_at(:rand.uniform(length(words)), damage) |> Enum.join()

        with {:error, %Toy.Error{position: {line, _column}}} <- Toy.compile(source, :shaped) do
          assert line in 1..length(String.split(source, "\n"))
          {:error, line}
        end
      end

    assert verdicts |> Enum.map(&elem(&1, 0)) |> Enum.uniq() |> Enum.sort() == [:error, :ok]
  end

  describe "the README" do
    @readme File.read!("examples/toy/README.md")

    test "has the one command, and what it prints" do
      assert {output, 0} = command([])
      assert @readme =~ "$ mix run examples/toy/run.exs\n#{output}```"
    end

    test "shows an error with the calls that led to it" do
      assert {output, 1} = command(["examples/toy/programs/mismatch.toy"])
      assert @readme =~ "mismatch.toy\n#{output}```"
    end

    test "shows a program and its IR" do
      [_, source, ir] = Regex.run(~r/```toy\n(.*?)```.*```mlir\n(.*?)```/s, @readme)
      assert to_string(compile(source, :canonical)) == ir
    end
  end

  test "the command line prints a stage, and explains its own mistakes" do
    assert capture_io(fn -> Toy.CLI.main(~w(--emit flat)) end) =~ "func.func @main"
    assert {:error, "usage: " <> _} = Toy.CLI.main(~w(--emit nothing))
    assert {:error, "usage: " <> _} = Toy.CLI.main(~w(a.toy b.toy))
    assert Toy.CLI.main(["no.toy"]) == {:error, "cannot read no.toy: no such file or directory"}
  end

  defp command(arguments) do
    System.cmd("mix", ~w(run --no-compile examples/toy/run.exs) ++ arguments,
      env: [{"MIX_ENV", "test"}],
      stderr_to_stdout: true
    )
  end
end
