defmodule Beaver.MLIR.NamedPassTest do
  # The task shares standard error, and reads the configuration.
  use ExUnit.Case

  import Zirium.{IRHelpers, TaskHelpers}

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Attribute, Operation, Pass}
  alias Beaver.MLIR.Conversion.Plan
  alias Mix.Zirium.Generator.Configuration

  defmodule Note do
    use Pass,
      on: "func.func",
      name: "test-note",
      summary: "Writes its options",
      options: [
        count: [type: :integer, default: 1, doc: "How many"],
        scale: [type: :float],
        loud: [type: :boolean],
        label_text: [type: :string],
        mode: [type: {:enum, [:fast, :very_safe]}, default: :fast],
        sizes: [type: {:list, :integer}]
      ]

    def run(function, options) do
      text = Base.encode64(:erlang.term_to_binary(options))
      Operation.set_attribute(function, "note", Attribute.string(text))
      options
    end
  end

  defmodule Both do
    use MLIR.PassPipeline, name: "test-both", options: [count: [type: :integer, required: true]]
    def passes(%{count: count}), do: ["canonicalize", "test-note{count=#{count}}"]
  end

  defmodule Loop do
    use MLIR.PassPipeline, name: "test-loop"
    def passes(_options), do: [__MODULE__]
  end

  defmodule Registered do
    use Pass, name: "test-registered"
  end

  defmodule Thief do
    use Pass, name: "cse"
  end

  @source "func.func @f(%a: i8) -> i8 { %m = arith.maxsi %a, %a : i8\n return %m : i8 }"
  @defaults %{count: 1, scale: nil, loud: false, label_text: nil, mode: :fast, sizes: []}

  setup do: %{ctx: MLIR.Context.create()}

  defp opt(argv),
    do:
      task(
        Mix.Tasks.Zirium.Opt,
        ["--pass", inspect(Note), "--pass", inspect(Both) | argv],
        @source
      )

  defp noted({0, output, ""}), do: noted(output)

  defp noted(ir) do
    [_, text] = Regex.run(~r/note = "(.*?)"/, to_string(ir))
    :erlang.binary_to_term(Base.decode64!(text))
  end

  test "options have their types, from Elixir and from text", %{ctx: ctx} do
    options = [
      count: -3,
      scale: 2.0,
      loud: true,
      label_text: "a, (b) }",
      mode: :very_safe,
      sizes: [4, 5]
    ]

    pipeline = Composer.append(parse(ctx, @source), {Note, options})
    assert noted(Composer.run!(pipeline)) == Map.new(options)
    assert noted(opt(["--pass-pipeline", Composer.to_pipeline(pipeline)])) == Map.new(options)

    text = "count=-3 scale=2 loud label-text='a, (b) }' mode=very-safe sizes=4,5"
    assert noted(opt(["--test-note=#{text}"])) == Map.new(options)
    assert noted(opt(["--test-note"])) == @defaults
  end

  test "a wrong option is refused by name", %{ctx: ctx} do
    for {flag, message} <- [
          {"--test-note=cuont=1", "'test-note' has no option 'cuont'; it has count, scale"},
          {"--test-note=count=1.5", "option 'count' of 'test-note' must be <integer>"},
          {"--test-note=mode=slow", "must be <fast|very-safe>"},
          {"--test-note=sizes=1,x", "option 'sizes'"},
          {"--test-both", "'test-both' needs the option 'count'"},
          {"--test-noet", "Did you mean --test-note?"},
          {"--test-loop", "needs --pass Module"},
          {"-p=builtin.module(test-note{count=1)", "cannot read"}
        ] do
      assert {1, "", errors} = opt([flag])
      assert errors =~ message
    end

    assert_raise ArgumentError, ~r/option 'loud'/, fn ->
      Composer.run(Composer.append(parse(ctx, @source), {Note, loud: 1}))
    end
  end

  test "options in a map are checked and completed, as those in a list are", %{ctx: ctx} do
    run = &Composer.run!(Composer.append(parse(ctx, @source), &1))
    assert noted(run.({Note, %{count: 3, scale: nil}})) == %{@defaults | count: 3}

    for {pass, message} <- [
          {{Note, %{cuont: nil}}, ~r/has no option 'cuont'/},
          {{Note, %{count: "3"}}, ~r/option 'count' of 'test-note' must be <integer>/},
          {{Note, %{count: nil}}, ~r/option 'count' of 'test-note' must be <integer>/},
          {{Both, %{}}, ~r/needs the option 'count'/},
          {{Note, 1..2}, ~r/must be a keyword list or a map/}
        ] do
      assert_raise ArgumentError, message, fn -> run.(pass) end
    end
  end

  test "a wrong declaration does not compile" do
    for {options, message} <- [
          {"name: \"a b\"", ~r/:name must be a flag/},
          {"options: [n: [type: :number]]", ~r/:type of option :n/},
          {"options: [n: [type: :integer, default: 0.5]]", ~r/default of option :n/}
        ] do
      source = "defmodule WrongPass do use Beaver.MLIR.Pass, #{options} end"
      assert_raise ArgumentError, message, fn -> Code.compile_string(source) end
    end
  end

  test "a run/1 in place of run/2 gets a warning" do
    warnings = fn name, body ->
      source = "defmodule #{name} do use Beaver.MLIR.Pass\n#{body} end"
      ExUnit.CaptureIO.capture_io(:stderr, fn -> Code.compile_string(source) end)
    end

    assert warnings.("OnlyOne", "def run(op), do: op") =~ ~r/run\/1 is never called.*nofile:2/s
    assert warnings.("OneAndTwo", "def run(op), do: op\ndef run(op, _), do: run(op)") == ""
  end

  test "a plan and its IR in the wrong order are refused", %{ctx: ctx} do
    assert_raise ArgumentError, ~r/expected a plan, and then the IR/, fn ->
      Plan.run(parse(ctx, @source), Plan.new())
    end
  end

  test "a pipeline gives its passes", %{ctx: ctx} do
    assert {0, output, ""} = opt(["--pass-pipeline=builtin.module(test-both{count=4},cse)"])
    assert {noted(output).count, output =~ "maxsi"} == {4, false}

    assert_raise ArgumentError, ~r/'test-loop' contains itself/, fn ->
      Composer.run(Composer.append(parse(ctx, @source), Loop))
    end
  end

  test "only the outermost name in text means the root" do
    assert {0, output, ""} = opt(["-p=builtin.module(builtin.module(func.func(test-note)))"])
    refute output =~ "note"
  end

  test "the help lists passes and their options" do
    assert {0, help, _} = opt(["--help"])

    assert help =~
             "--test-note  Writes its options\n        count=<integer>  How many  (default: 1)"
  end

  test "a registered name works in any pipeline, and cannot be taken twice", %{ctx: ctx} do
    assert Pass.register(Registered) == :ok
    assert Pass.register(Registered) == :ok

    pipeline =
      Composer.append(parse(ctx, @source), ["cse,test-registered", Pass.new("test-registered")])

    assert Composer.to_pipeline(pipeline) == "builtin.module(cse,test-registered,test-registered)"
    assert_raise ArgumentError, ~r/one of MLIR's passes/, fn -> Pass.register(Thief) end
    assert_raise ArgumentError, ~r/with a :name/, fn -> Pass.register(Enum) end
  after
    :persistent_term.erase(Pass.Named)
  end

  test "a batch knows its passes" do
    assert [{:ok, %{value: text}}] =
             Zirium.Batch.run([@source], passes: [Note], steps: "test-note{count=9}")

    assert noted(text).count == 9
  end

  test "the configuration stands for flags" do
    Application.put_env(:zirium, :passes, [Note])
    assert noted(task(Mix.Tasks.Zirium.Opt, ["--test-note"], @source)) == @defaults
    Application.put_env(:zirium, :passes, [No.Such])

    assert {1, "", "config :zirium, passes: must be" <> _} =
             task(Mix.Tasks.Zirium.Opt, [], @source)
  after
    Application.delete_env(:zirium, :passes)
  end

  test "the generator adds to a configuration, whatever it has" do
    for {before, expected} <- [
          {nil, [New]},
          {"import Config\nconfig :other, passes: [Old] # é\n", [New]},
          {"import Config\nconfig :zirium,\n  é: \"é\", passes: [\n Old]", [New, Old]},
          {"import Config\r\nconfig :zirium, passes: []\r\n", [New]},
          {"import Config\nconfig :zirium, passes: [New]", [New]}
        ] do
      assert {:ok, text} = Configuration.add(before, :passes, "New")
      assert Config.Reader.eval!("config.exs", text)[:zirium][:passes] == expected
    end

    assert Configuration.add("config :zirium, passes: all()", :passes, "New") == :error
  end

  @tag :tmp_dir
  test "a pass's code enters the fingerprint", %{tmp_dir: dir} do
    input = put(dir, "in.mlir", @source)

    script =
      &put(
        dir,
        "pass.exs",
        "defmodule Printed do use Beaver.MLIR.Pass, name: \"p1\"; def v, do: #{&1} end"
      )

    for {version, verdict} <- [{1, "1 written"}, {1, "1 unchanged"}, {2, "1 written"}] do
      argv =
        ~w(mix zirium.opt #{input} -r #{script.(version)} --pass Printed --p1 --out-dir #{dir}/out)

      assert {0, output, errors} = command(dir, argv)
      assert output <> errors =~ verdict
    end
  end

  test "a plan that fails as a pass gives its reasons, and leaves the IR", %{ctx: ctx} do
    module = parse(ctx, @source)
    plan = Plan.add_illegal_op(Plan.new(mode: :partial, folding_mode: :never), "arith.maxsi")

    for pass <- [plan, {"func.func", plan}] do
      assert {:error, found} = Composer.run(Composer.append(module, pass))
      assert MLIR.Diagnostic.format(found) =~ "failed to legalize operation 'arith.maxsi'"
      assert to_string(module) == mlir_opt(@source)
    end
  end

  test "each list of patterns is one pass", %{ctx: ctx} do
    declines = {"arith.maxsi", fn _, _, _, state -> {:error, state} end}

    pipeline =
      parse(ctx, @source)
      |> Composer.append([declines, declines])
      |> Composer.nested("func.func", [declines])

    assert Composer.to_pipeline(pipeline) ==
             "builtin.module(apply-patterns,func.func(apply-patterns))"

    refute "arith.maxsi" in names(Composer.run!(pipeline))
  end
end
