defmodule Beaver.MLIR.PluginTest do
  # Changes the environment and the application's settings.
  use ExUnit.Case
  use Beaver

  import ExUnit.CaptureIO
  import Zirium.IRHelpers

  alias Beaver.Composer
  alias Beaver.MLIR.{Context, IRDL, Plugin, Type}
  alias Zirium.TestPlugins

  @moduletag :tmp_dir
  @moduletag timeout: 300_000

  @variable "ZIRIUM_MLIR_PLUGIN_PATH"
  @source """
  func.func @f(%a: i32) -> i32 {
    %0 = "gauge.probe"(%a) : (i32) -> i32
    return %0 : i32
  }
  """

  defmodule Gauge do
    use Beaver.MLIR.Dialect, dialect: "gauge", ops: ["probe"]
  end

  setup do
    on_exit(fn ->
      System.delete_env(@variable)
      Enum.each([:dialect_plugins, :pass_plugins], &Application.delete_env(:zirium, &1))
    end)

    %{ctx: Context.create(), gauge: TestPlugins.gauge()}
  end

  defp copy(library, dir, name), do: Zirium.TaskHelpers.put(dir, name, File.read!(library))

  defp refusal({:error, %Plugin.Error{} = error}), do: {error.reason, Exception.message(error)}

  test "the library that mlir-opt loads gives the same IR here", %{ctx: ctx, gauge: gauge} do
    assert Plugin.load_dialect(ctx, gauge) ==
             {:ok, %{name: "Gauge", version: "1.0", path: gauge, dialects: ["gauge"]}}

    assert {:ok, %{name: "GaugePasses", dialects: []}} = Plugin.load_pass(gauge)
    assert {:ok, _again} = Plugin.load_dialect(ctx, gauge)
    assert {:ok, _again} = Plugin.load_pass(gauge)

    stripped = ctx |> parse(@source) |> Composer.append("gauge-strip") |> Composer.run!()
    assert names(stripped) == ["func.func", "func.return"]

    assert MLIR.to_string(stripped) ==
             mlir_opt(@source, [
               "--load-dialect-plugin=#{gauge}",
               "--load-pass-plugin=#{gauge}",
               "--pass-pipeline=builtin.module(gauge-strip)"
             ])
  end

  test "its ops are built with the DSL, and verified", %{ctx: ctx, gauge: gauge} do
    Plugin.load_dialect!(ctx, gauge)

    probe = fn text, type ->
      mlir ctx: ctx do
        module do
          value = MLIR.Dialect.Arith.constant(value: Attribute.get(text)) >>> :infer
          Gauge.probe(value) >>> type
        end
      end
    end

    assert MLIR.verify?(probe.("1 : i32", Type.i32()))
    assert {:error, [{:error, _, own, _}]} = MLIR.verify(probe.("1.0 : f32", Type.f32()))
    assert own == "'gauge.probe' op measures only integers"
    assert {:error, [{:error, _, trait, _}]} = MLIR.verify(probe.("1 : i32", Type.i64()))
    assert trait =~ "requires the same type"
  end

  test "a dialect is active only in the contexts that loaded it", %{ctx: ctx, gauge: gauge} do
    Plugin.load_dialect!(ctx, gauge)
    assert Context.registered?(ctx, "gauge.probe")
    Context.destroy(ctx)
    assert {:error, _unknown} = MLIR.Module.create(@source, ctx: Context.create())
  end

  test "many processes load at once", %{gauge: gauge, tmp_dir: dir} do
    fresh = copy(gauge, dir, "libfresh.so")

    load = fn _ ->
      ctx = Context.create(all_dialects: false)
      Plugin.load_dialect!(ctx, fresh)
      Context.registered?(ctx, "gauge.probe")
    end

    assert Enum.uniq(Task.async_stream(1..8, load, max_concurrency: 8)) == [ok: true]
  end

  test "a name is looked up in :search_path, then in the variable", %{tmp_dir: dir} = context do
    [given, listed] = for it <- ~w(given listed), do: copy(context.gauge, dir, "#{it}/libx.so")
    System.put_env(@variable, "#{dir}/none::#{dir}/listed")
    found = &Plugin.load_dialect!(Context.create(), &1, &2).path

    assert found.("x", search_path: ["#{dir}/none", "#{dir}/given"]) == given
    assert found.(:x, []) == listed
    assert found.("libx.so", search_path: "#{dir}/given") == given

    assert {:error, error} = Plugin.load_pass("y", search_path: "#{dir}/given")
    assert error.reason == :not_found
    assert error.tried == for(it <- ~w(given none listed), do: "#{dir}/#{it}/liby.so")
    assert Enum.all?(error.tried, &(error.message =~ &1))
  end

  test "a name with nowhere to look, and a path that is missing", %{ctx: ctx} do
    assert {:not_found, message} = refusal(Plugin.load_dialect(ctx, "y"))
    assert message =~ @variable
    assert {:error, %{tried: ["/no/such.so"]}} = Plugin.load_dialect(ctx, "/no/such.so")
    assert_raise Plugin.Error, fn -> Plugin.load_pass!("/no/such.so") end
    assert_raise ArgumentError, ~r/search_path/, fn -> Plugin.load_pass("y", path: ".") end
  end

  test "what is not a plugin is refused", %{ctx: ctx, gauge: gauge, tmp_dir: dir} do
    File.write!("#{dir}/text.so", "int main() {}")
    File.write!("#{dir}/cut.so", binary_part(File.read!(gauge), 0, 20_000))

    for {outcome, cause} <- [
          {Plugin.load_dialect(ctx, "#{dir}/text.so"), "not a shared library"},
          {Plugin.load_dialect(ctx, "#{dir}/cut.so"), "truncated"},
          {Plugin.load_dialect(ctx, TestPlugins.bare("plain", ["-DNO_ENTRY"])),
           "does not export mlirGetDialectPluginInfo"},
          {Plugin.load_pass(TestPlugins.bare("bare")), "load it as a dialect plugin"}
        ] do
      assert {:not_a_plugin, message} = refusal(outcome)
      assert message =~ cause
    end
  end

  test "another API version is refused", %{ctx: ctx} do
    future = TestPlugins.bare("future", ["-DAPI_VERSION=7"])
    assert {:api_version, message} = refusal(Plugin.load_dialect(ctx, future))
    assert message =~ "version 7, and this MLIR has version 1"
  end

  test "a symbol must resolve, in MLIR or in an earlier plugin", %{ctx: ctx} do
    unresolved = TestPlugins.bare("unresolved", ["-DUNRESOLVED"])
    assert {:unresolved_symbols, message} = refusal(Plugin.load_dialect(ctx, unresolved))
    assert message =~ "undefined symbol: defined_nowhere"

    consumer = TestPlugins.bare("consumer", ["-DCONSUMER"])
    assert {:unresolved_symbols, _} = refusal(Plugin.load_dialect(ctx, consumer))
    Plugin.load_dialect!(ctx, TestPlugins.bare("provider", ["-DPROVIDER"]))
    assert {:ok, _info} = Plugin.load_dialect(ctx, consumer)
  end

  test "a namespace has one owner in a context", %{ctx: ctx, gauge: gauge, tmp_dir: dir} do
    rival = copy(gauge, dir, "librival.so")
    Plugin.load_dialect!(ctx, gauge)
    assert {:namespace_taken, message} = refusal(Plugin.load_dialect(ctx, rival))
    assert message =~ "'gauge' is already taken by the plugin 'Gauge'"
    assert MLIR.verify?(parse(ctx, @source))
    assert {:error, _taken} = IRDL.load(ctx, "irdl.dialect @gauge {}")

    other = Context.create()
    {:ok, _} = IRDL.load(other, "irdl.dialect @gauge {}")
    assert {:namespace_taken, _} = refusal(Plugin.load_dialect(other, gauge))
    assert {:ok, _info} = Plugin.load_dialect(Context.create(), rival)
  end

  test "a plugin may list a dialect that the context has", %{ctx: ctx} do
    extras = TestPlugins.build("extras", "test/fixtures/plugins/extras.cpp")
    assert Plugin.load_dialect!(ctx, extras).dialects == ["dlti", "extras"]
    Context.load_dialect(ctx, "extras")
    assert {:ok, _again} = Plugin.load_dialect(ctx, extras)
  end

  test "a pass name has one owner in the VM", %{ctx: ctx, gauge: gauge, tmp_dir: dir} do
    Plugin.load_pass!(gauge)
    rival = copy(gauge, dir, "librival.so")

    for _twice <- 1..2 do
      assert {:namespace_taken, message} = refusal(Plugin.load_pass(rival))
      assert message =~ "the pass name 'gauge-strip' is already taken"
    end

    Plugin.load_dialect!(ctx, gauge)
    module = ctx |> parse(@source) |> Composer.append("gauge-strip") |> Composer.run!()
    refute "gauge.probe" in names(module)
  end

  test "a file that was rebuilt is not mistaken for the new one", %{ctx: ctx, tmp_dir: dir} do
    path = copy(TestPlugins.bare("bare"), dir, "libedited.so")
    Plugin.load_dialect!(ctx, path)
    File.touch!(path, 1_000_000)
    assert {:ok, _same} = Plugin.load_dialect(ctx, path)

    File.rename!(copy(TestPlugins.gauge(), dir, "new"), path)
    assert {:changed, _message} = refusal(Plugin.load_dialect(ctx, path))
  end

  test "config declares plugins for every new context", %{gauge: gauge} do
    Application.put_env(:zirium, :dialect_plugins, [{"gauge", search_path: Path.dirname(gauge)}])
    Application.put_env(:zirium, :pass_plugins, [gauge])
    assert Context.registered?(Context.create(), "gauge.probe")
    refute Context.registered?(Context.create(plugins: false), "gauge.probe")

    Application.put_env(:zirium, :pass_plugins, ["/no/such.so"])
    assert_raise Plugin.Error, ~r/cannot find the pass plugin/, &Context.create/0
    Application.put_env(:zirium, :pass_plugins, [3])
    assert_raise ArgumentError, ~r/config :zirium, pass_plugins/, &Context.create/0
  end

  test "mix zirium.plugin_flags prints what these plugins are built with" do
    printed = &String.split(capture_io(fn -> Mix.Tasks.Zirium.PluginFlags.run(&1) end))
    assert printed.([]) == Mix.Tasks.Zirium.PluginFlags.flags()
    assert printed.(["--cflags"]) ++ printed.(["--ldflags"]) == printed.([])
    assert printed.(["--cxx"]) == [Zirium.Runtime.Toolchain.cxx()]
    assert_raise Mix.Error, ~r/--libs/, fn -> printed.(["--libs"]) end
  end

  test "a NIF that is loaded after a plugin keeps its own LLVM" do
    arguments = [Zirium.Safety.Neighbour.build(), TestPlugins.bare("llvm_user", ["-DNEEDS_LLVM"])]
    assert Zirium.ChildVM.call(Zirium.Safety.Neighbour, :after_plugin, arguments) == 77
  end

  test "a plugin that crashes as it loads is refused, and others still load", %{
    ctx: ctx,
    tmp_dir: dir
  } do
    for where <- ["INITIALIZER", "CALLBACK"] do
      faulty = TestPlugins.bare("faulty_#{where}", ["-DFAULTY_#{where}"])
      assert {:not_a_plugin, message} = refusal(Plugin.load_dialect(ctx, faulty))
      assert message =~ "it crashed while it was being loaded"

      assert {:ok, _info} =
               Plugin.load_dialect(ctx, copy(TestPlugins.bare("bare"), dir, "lib#{where}.so"))
    end
  end

  test "a fatal error in a pipeline leaves the registry of passes unlocked", %{gauge: gauge} do
    code = """
    alias Beaver.{Composer, MLIR}
    module = MLIR.Module.create!("func.func @f() { return }", ctx: MLIR.Context.create())

    try do
      module |> Composer.append("func.func(sparsifier)") |> Composer.run()
    rescue
      error in MLIR.HandleError -> IO.puts(error.cause)
    end

    IO.puts(MLIR.Plugin.load_pass!(#{inspect(gauge)}).name)
    """

    assert {output, 0} = Zirium.ChildVM.run(code, seconds: 60)
    assert output =~ ~r/LLVM ERROR: .*\nGaugePasses\n/s
  end
end
