defmodule Mix.Tasks.Zirium.OptManyTest do
  use ExUnit.Case

  import Zirium.TaskHelpers

  alias Beaver.MLIR.Conversion.Plan
  alias Mix.Zirium.OutDir.Manifest
  alias Zirium.TestPlugins

  @moduletag :tmp_dir
  @moduletag timeout: 300_000

  setup %{tmp_dir: dir} do
    put(dir, "in/a.mlir", "func.func private @a()")
    put(dir, "in/deep/b c.mlir", "func.func private @b()")
    put(dir, "in/notes.txt", "not IR")
    :ok
  end

  defp opt(argv), do: task(Mix.Tasks.Zirium.Opt, argv)
  defp many(dir, flags), do: opt(["#{dir}/in", "--out-dir", "#{dir}/out" | flags])

  defp written(dir, flags \\ []) do
    assert {0, "", errors} = many(dir, flags)
    [_, count] = Regex.run(~r/^(\d+) written/m, errors)
    String.to_integer(count)
  end

  # Runs twice, so that only the first run may have had work.
  defp assert_redone(dir, flags), do: assert({written(dir, flags), written(dir, flags)} == {2, 0})

  defp define(module, body) do
    :code.purge(module)
    :code.delete(module)
    Code.compile_string("defmodule #{inspect(module)} do\n#{body}\nend")
    inspect(module)
  end

  test "a bad file is reported, and the others are written", %{tmp_dir: dir} do
    bad = put(dir, "in/bad.mlir", "\nnope")
    assert {1, "", errors} = many(dir, ["#{dir}/gone.mlir", "-j", "3"])
    assert errors =~ "#{bad}:2:1: error: custom op 'nope'"
    assert errors =~ ~r/gone.mlir:0:0: error: .*no such file/
    assert errors =~ ~r/^\[\d\/4\] failed .*bad.mlir$/m
    assert errors =~ ~r/\[4\/4\] .*\n2 written, 0 unchanged, 2 failed\n\z/
    assert Enum.sort(File.ls!("#{dir}/out")) == [".zirium-fingerprints", "a.mlir", "deep"]
    assert opt(["#{dir}/in/deep/b c.mlir"]) == {0, File.read!("#{dir}/out/deep/b c.mlir"), ""}

    assert {1, "", errors} = many(dir, [])
    assert errors =~ "0 written, 2 unchanged, 1 failed"
  end

  test "files are worked on at once", %{tmp_dir: dir} do
    Process.register(self(), __MODULE__)

    plan =
      define(__MODULE__.Meeting, """
      def plan do
        #{inspect(Plan)}.add_dynamically_legal_op(#{inspect(Plan)}.new(mode: :partial), "func.func", fn _op ->
          send(#{inspect(__MODULE__)}, {:waiting, self()})
          receive do: (:go -> true)
        end)
      end
      """)

    run = Task.async(fn -> written(dir, ["--plan=#{plan}.plan", "--jobs=2"]) end)
    assert_receive {:waiting, first}, 20_000
    assert_receive {:waiting, second}, 20_000
    for _question <- 1..10, waiting <- [first, second], do: send(waiting, :go)
    assert Task.await(run, 60_000) == 2
  end

  test "a file is redone if it or its output changed, or on request", %{tmp_dir: dir} do
    assert_redone(dir, [])
    File.touch!("#{dir}/in/a.mlir", 1_000_000)
    assert written(dir, ["--jobs=1"]) == 0
    put(dir, "in/a.mlir", "func.func private @other()")
    assert written(dir) == 1
    put(dir, "out/a.mlir", "edited")
    assert written(dir) == 1
    assert File.read!("#{dir}/out/a.mlir") =~ "@other"
    File.rm!("#{dir}/out/a.mlir")
    assert written(dir) == 1
    assert written(dir, ["--force"]) == 2
  end

  test "flags, IRDL files and registries with their imports count", %{tmp_dir: dir} do
    for flags <- [
          [],
          ["--cse"],
          ["--canonicalize"],
          ["--canonicalize=top-down=0"],
          ["--mlir-print-op-generic"]
        ],
        do: assert_redone(dir, flags)

    for name <- ~w(one two) do
      assert_redone(dir, ["--irdl-file", put(dir, "d.irdl", "irdl.dialect @#{name} {}")])
    end

    registry =
      put(dir, "r.json", ~s({"builtins": [], "operation_shapes": [], "imports": ["more.json"]}))

    for name <- ~w(one two) do
      put(
        dir,
        "more.json",
        ~s({"builtins": [], "operation_shapes": [{"name": "k.#{name}", "shape": "call_like"}]})
      )

      assert_redone(dir, ["--registry", registry])
    end
  end

  test "a plugin's contents count, not its name", %{tmp_dir: dir} do
    for {name, flags} <- [{"bare", []}, {"debuggable", ["-g"]}] do
      File.cp!(TestPlugins.bare(name, flags), "#{dir}/#{name}.so")
      File.rm("#{dir}/current.so")
      File.ln_s!("#{name}.so", "#{dir}/current.so")
      assert_redone(dir, ["--load-dialect-plugin", "#{dir}/current.so"])
    end
  end

  test "a Slang dialect's schema and formats count", %{tmp_dir: dir} do
    for op <- [
          "defop a()",
          "defop a(), traits: [:pure]",
          ~s|defop a(), traits: [:pure], format: "attr-dict"|
        ] do
      dialect = define(__MODULE__.Changing, ~s(use Beaver.Slang, name: "changing"\n#{op}))
      assert_redone(dir, ["--dialect", dialect])
    end
  end

  test "a dialect's callbacks count as the code around them", %{tmp_dir: dir} do
    body = ~s|use Beaver.Slang, name: "checked"\ndefop a(), verify: fn _ -> :ok end|
    script = put(dir, "d.exs", "defmodule #{inspect(__MODULE__.Scripted)} do\n#{body}\nend")
    flags = ["-r", script, "--dialect", inspect(__MODULE__.Scripted)]
    assert_redone(dir, flags)
    File.write!(script, "\n# edited", [:append])
    assert_redone(dir, flags)

    assert {0, "", errors} = many(dir, ["--dialect", define(__MODULE__.Homeless, body)])
    assert errors =~ "no version:\n  the callbacks of #{inspect(__MODULE__.Homeless)}\n"
  end

  test "a plan counts as its declaration, unless a callback has no version", %{tmp_dir: dir} do
    flags = fn options ->
      plan =
        "#{inspect(Plan)}.new(mode: :partial) |> #{inspect(Plan)}.add_conversion(& &1, #{options})"

      ["--plan", define(__MODULE__.Plans, "def plan, do: #{plan}") <> ".plan"]
    end

    assert_redone(dir, flags.("version: 1"))
    assert_redone(dir, flags.("version: 2"))

    for _twice <- 1..2 do
      assert {0, "", errors} = many(dir, flags.("[]"))

      assert errors =~
               "no file is skipped, because these callbacks have no version:\n  add_conversion in "

      assert errors =~ "2 written"
    end

    assert_redone(dir, flags.("version: 2"))
  end

  test "bytecode has its own extension", %{tmp_dir: dir} do
    assert written(dir, ["--emit-bytecode"]) == 2
    assert {0, "", _progress} = opt(["#{dir}/out/a.mlirbc", "--out-dir", "#{dir}/text"])
    assert File.read!("#{dir}/text/a.mlir") =~ "@a()"
  end

  test "no output replaces an input or another output", %{tmp_dir: dir} do
    twin = put(dir, "other/a.mlir", "")
    assert {1, "", errors} = many(dir, [twin])
    assert errors =~ "would both be written to"
    assert {1, "", errors} = opt(["#{dir}/in", "--out-dir", "#{dir}/other/../in"])
    assert errors =~ "would replace the input"

    for count <- [2, 0] do
      assert {0, "", errors} = opt(["#{dir}/in", "--out-dir", "#{dir}/in/out"])
      assert errors =~ "#{count} written, #{2 - count} unchanged"
    end
  end

  for {signal, status} <- [TERM: 143, QUIT: 131] do
    test "SIG#{signal} fails the task, and what was written is kept", %{tmp_dir: dir} do
      # The second file's callback sends the signal, and never returns while this variable is set.
      script =
        put(dir, "stop.exs", """
        defmodule Stop do
          alias #{inspect(Plan)}

          def plan,
            do: Plan.add_dynamically_legal_op(Plan.new(mode: :partial), "func.func", &legal/1, version: 1)

          defp legal(op) do
            if System.get_env("STOP") && to_string(op) =~ "@b" do
              System.cmd("sh", ["-c", "kill -#{unquote(signal)} \#{System.pid()}"])
              Process.sleep(:infinity)
            end

            :legal
          end
        end
        """)

      task = ~w(mix zirium.opt --plan Stop.plan -r) ++ [script]
      many = task ++ ["#{dir}/in", "--out-dir", "#{dir}/out", "--jobs=1"]
      assert {unquote(status), "", errors} = command(dir, ["env", "STOP=1" | many])
      assert errors =~ "1 written, 0 unchanged, 0 failed, 1 left undone by a signal\n"
      assert Enum.sort(File.ls!("#{dir}/out")) == [".zirium-fingerprints", "a.mlir"]

      assert {0, "", errors} = command(dir, many)
      assert errors =~ "1 written, 1 unchanged, 0 failed\n"

      one = task ++ ["#{dir}/in/deep/b c.mlir"]
      assert command(dir, ["env", "STOP=1" | one]) == {unquote(status), "", ""}
    end
  end

  describe "the fingerprint file" do
    test "of version 1 is read, and written alike", %{tmp_dir: dir} do
      stored = File.read!("test/fixtures/fingerprints/version-1")
      put(dir, ".zirium-fingerprints", stored)
      assert {:ok, manifest} = Manifest.read(dir)

      assert manifest == %{
               "a.mlir" =>
                 {"0f6c1c3a9d1b4e52a7c8d90e1f2a3b4c", "9e107d9d372bb6826bd81d3542a419d6"},
               "deep/größe 100%.mlirbc" =>
                 {"5d41402abc4b2a76b9719d911017c592", "e4d909c290d0fb1ca068ffaddf22cbd0"}
             }

      assert Manifest.write("#{dir}/in", manifest) == :ok
      assert File.read!("#{dir}/in/.zirium-fingerprints") == stored
    end

    test "costs one run if it is damaged or from a later release", %{tmp_dir: dir} do
      for {text, note} <- [
            {"zirium-fingerprints version 9\n", ~s(version "9")},
            {<<0, 255>>, "not a fingerprint file"}
          ] do
        put(dir, "out/.zirium-fingerprints", text)
        assert {0, "", errors} = many(dir, [])
        assert errors =~ note
        assert errors =~ "2 written"
        assert written(dir) == 0
      end
    end
  end
end
