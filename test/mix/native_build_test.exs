defmodule Zirium.NativeBuildTest do
  use ExUnit.Case

  alias Mix.Tasks.Compile.ZiriumNative
  alias Zirium.Prerequisites
  alias Zirium.Runtime.Toolchain

  @moduletag :tmp_dir

  defp script(path, body) do
    File.mkdir_p!(Path.dirname(path))
    File.write!(path, "#!/bin/sh\n#{body}\n")
    File.chmod!(path, 0o755)
    path
  end

  defp llvm_config(dir, version, rest \\ nil) do
    rest = rest || "'#{dir}/include' YES OFF"

    script(
      "#{dir}/llvm-config",
      "printf '%s\\n' #{version} '#{dir}' '#{dir}/bin' '#{dir}/lib' #{rest}"
    )
  end

  # An MLIR with the installed one's headers and tools, whose library holds only `type_name`.
  defp find_other_mlir(dir, type_name, answers, changes \\ %{}) do
    File.ln_s(Toolchain.bin_dir(), "#{dir}/bin")
    File.mkdir_p!("#{dir}/lib")
    File.write!("#{dir}/lib/#{Prerequisites.shared_library("MLIR")}", type_name)
    env = System.get_env() |> Map.drop(~w(LLVM_CONFIG_PATH ZIRIUM_CXX)) |> Map.merge(changes)
    Prerequisites.find(env, [llvm_config(dir, "22.1.0", "#{Toolchain.include_dir()} #{answers}")])
  end

  defp problem(changes, places \\ [Toolchain.tool!("llvm-config")]) do
    env = System.get_env() |> Map.delete("LLVM_CONFIG_PATH") |> Map.merge(changes)
    assert {:error, message} = Prerequisites.find(env, places)
    message
  end

  describe "prerequisites" do
    test "LLVM_CONFIG_PATH comes before the usual places", %{tmp_dir: dir} do
      env = Map.put(System.get_env(), "LLVM_CONFIG_PATH", Toolchain.tool!("llvm-config"))
      assert {:ok, found} = Prerequisites.find(env, [llvm_config(dir, "19.1.0")])
      assert found.lib_dir == Toolchain.lib_dir()
      assert problem(%{"LLVM_CONFIG_PATH" => "#{dir}/none"}) =~ "none, which is not a program"
    end

    test "an older LLVM earlier in the search is passed over", %{tmp_dir: dir} do
      places = [llvm_config(dir, "14.0.6"), Toolchain.tool!("llvm-config")]
      env = Map.delete(System.get_env(), "LLVM_CONFIG_PATH")
      assert {:ok, %{version: "22." <> _}} = Prerequisites.find(env, places)
    end

    test "a wrong version is named", %{tmp_dir: dir} do
      message = problem(%{"LLVM_CONFIG_PATH" => llvm_config(dir, "19.1.7")})
      assert message =~ "is version 19.1.7"
      assert message =~ "apt-get install libmlir-22-dev"
    end

    test "an LLVM without MLIR is told apart", %{tmp_dir: dir} do
      message = problem(%{}, [llvm_config(dir, "22.1.0")])
      assert message =~ "lacks #{dir}/include/mlir-c/IR.h"
      assert message =~ "#{dir}/bin/llvm-tblgen"
    end

    test "a missing compiler is named", %{tmp_dir: dir} do
      assert problem(%{"ZIRIUM_CXX" => "#{dir}/c++"}) =~ "apt-get install clang-22"
    end

    test "the flags follow how MLIR was built", %{tmp_dir: dir} do
      assert {:ok, %{cxx_flags: usual}} = find_other_mlir(dir, "", "YES OFF")
      assert {:ok, %{cxx_flags: other}} = find_other_mlir(dir, "", "NO ON")
      assert usual -- other == ["-DNDEBUG"]
      assert other -- usual == ["-fno-rtti"]
    end

    test "the compiler is of the kind that built MLIR", %{tmp_dir: dir} do
      File.write!("#{dir}/name.cpp", """
      template <typename DesiredTypeName> const char *name() { return __PRETTY_FUNCTION__; }
      const char *it = name<int>();
      """)

      clang = Path.join(Toolchain.bin_dir(), "clang++")
      gcc = System.find_executable("g++")

      for {builder, other, kind} <- [{gcc, clang, "GCC"}, {clang, gcc, "Clang"}] do
        {code, 0} = System.cmd(builder, ["-S", "-o", "-", "#{dir}/name.cpp"])
        assert {:ok, found} = find_other_mlir(dir, code, "YES OFF")
        assert Path.basename(found.cxx) == Path.basename(builder)
        assert {:error, message} = find_other_mlir(dir, code, "YES OFF", %{"ZIRIUM_CXX" => other})
        assert message =~ "but #{kind} built MLIR"
      end
    end

    test "the system's folder of headers is never named" do
      assert "-isystem" in Prerequisites.cxx_flags("/opt/llvm/include", "YES", "OFF")
      refute "-isystem" in Prerequisites.cxx_flags("/usr/lib64/../include/", "YES", "OFF")
    end

    test "an old cargo is named", %{tmp_dir: dir} do
      script("#{dir}/cargo", "echo cargo 1.65.0")
      assert problem(%{"PATH" => dir}) =~ "cargo is version 1.65.0"
    end

    test "one message covers everything that is missing", %{tmp_dir: dir} do
      message = problem(%{"PATH" => dir, "HOME" => dir, "CC" => "", "CXX" => ""}, [])
      assert message =~ "there is no llvm-config"
      assert message =~ "https://rustup.rs"
      assert message =~ "missing: cc, c++"
    end
  end

  describe "the compiler" do
    setup %{tmp_dir: dir} do
      target = System.get_env("CARGO_TARGET_DIR")
      shell = Mix.shell()
      System.put_env("CARGO_TARGET_DIR", "#{dir}/elsewhere")
      Mix.shell(Mix.Shell.Quiet)

      on_exit(fn ->
        Mix.shell(shell)

        if target,
          do: System.put_env("CARGO_TARGET_DIR", target),
          else: System.delete_env("CARGO_TARGET_DIR")
      end)

      File.mkdir_p!("#{dir}/native")
      File.write!("#{dir}/native/source.rs", "one")

      cargo =
        script("#{dir}/cargo", """
        grep -q broken source.rs && exit 1
        if [ "$2" = --profile=dev ]; then folder=$6/debug; else folder=$6/release; fi
        mkdir -p "$folder"
        for name in libzirium_link.so libzirium_link.dylib zirium_reader zirium_tablegen; do cp source.rs "$folder/$name"; done
        """)

      {:ok, found} = Prerequisites.find()
      %{found: %{found | cargo: cargo}, library: "#{dir}/priv/native/libzirium_nif.so"}
    end

    test "runs cargo only when content or toolchain changed", %{tmp_dir: dir} = context do
      assert ZiriumNative.build(dir, context.found) == :ok
      assert File.exists?("#{dir}/elsewhere/release/zirium_reader")
      File.touch!("#{dir}/native/source.rs", System.os_time(:second) + 60)
      assert ZiriumNative.build(dir, context.found) == :noop

      File.write!("#{dir}/native/source.rs", "two")
      assert ZiriumNative.build(dir, context.found) == :ok
      assert File.read!(context.library) == "two"
      assert ZiriumNative.build(dir, %{context.found | version: "22.9.0"}) == :ok
    end

    test "builds again when the profile changes", %{tmp_dir: dir} = context do
      assert ZiriumNative.build(dir, context.found, profile: "dev") == :ok
      assert ZiriumNative.build(dir, context.found, profile: "dev") == :noop
      assert ZiriumNative.build(dir, context.found) == :ok
    end

    test "keeps the old library when cargo fails, and tries again", %{tmp_dir: dir} = context do
      ZiriumNative.build(dir, context.found)
      File.write!("#{dir}/native/source.rs", "broken")

      for _attempt <- 1..2 do
        assert_raise Mix.Error, ~r/cargo could not/, fn ->
          ZiriumNative.build(dir, context.found)
        end
      end

      assert File.read!(context.library) == "one"
    end
  end

  test "the toolchain gives real tools, and the package of a missing one" do
    assert {banner, 0} = System.cmd(Toolchain.tool!("mlir-opt"), ["--version"])
    assert banner =~ Toolchain.version()
    assert {:error, message} = Toolchain.tool("mlir-absent")
    assert message =~ "mlir-22-tools"
  end
end
