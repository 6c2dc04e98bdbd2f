defmodule Zirium.Prerequisites do
  @moduledoc false
  # Finds MLIR, its C++ compiler and cargo, or says what to install.

  @mlir_major 22
  @oldest_rust "1.91.0"
  @debian_packages "libmlir-22-dev mlir-22-tools llvm-22-dev libclang-22-dev clang-22 " <>
                     "libpolly-22-dev libzstd-dev zlib1g-dev"
  @usual_places ~w(
    llvm-config-22 /usr/lib/llvm-22/bin/llvm-config /usr/lib64/llvm22/bin/llvm-config
    llvm-config /usr/local/bin/llvm-config /opt/llvm/bin/llvm-config
  )

  @type env :: %{optional(String.t()) => String.t()}
  @type t :: %{
          version: String.t(),
          prefix: Path.t(),
          bin_dir: Path.t(),
          lib_dir: Path.t(),
          include_dir: Path.t(),
          cxx: Path.t(),
          cargo: Path.t(),
          cargo_version: String.t()
        }

  @doc "Looks for everything, and names all that is missing in one message."
  @spec find(env(), [Path.t()]) :: {:ok, t()} | {:error, String.t()}
  def find(env \\ System.get_env(), places \\ @usual_places) do
    case [find_mlir(env, places), find_cargo(env), check_system_compilers(env)] do
      [{:ok, mlir}, {:ok, cargo}, :ok] ->
        {:ok, Map.merge(mlir, cargo)}

      results ->
        problems = for {:error, problem} <- results, do: problem
        {:error, Enum.join(["Zirium cannot build its native library." | problems], "\n\n")}
    end
  end

  @doc "The variables that the crates' build scripts read."
  @spec cargo_env(t(), env()) :: [{String.t(), String.t()}]
  def cargo_env(found, env \\ System.get_env()) do
    [
      {"MLIR_SYS_220_PREFIX", found.prefix},
      {"TABLEGEN_220_PREFIX", found.prefix},
      {"LIBCLANG_PATH", setting(env, "LIBCLANG_PATH") || found.lib_dir},
      {"MLIR_SYS_LINK_SHARED", "1"},
      {"ZIRIUM_CXX", found.cxx}
    ]
  end

  @doc "Prints `cargo_env/2` for the scripts, which run cargo themselves."
  @spec print_cargo_env() :: :ok
  def print_cargo_env do
    case find() do
      {:ok, found} ->
        Enum.each(cargo_env(found), fn {name, value} -> IO.puts("#{name}=#{value}") end)

      {:error, message} ->
        IO.puts(:stderr, message)
        System.halt(1)
    end
  end

  defp find_mlir(env, places) do
    with {:ok, llvm} <- find_llvm(env, places),
         {:ok, cxx} <- find_compiler(llvm, env) do
      {:ok, Map.put(llvm, :cxx, cxx)}
    end
  end

  defp find_llvm(env, places) do
    attempts =
      case setting(env, "LLVM_CONFIG_PATH") do
        nil ->
          places
          |> Stream.map(&executable(&1, env))
          |> Stream.reject(&is_nil/1)
          |> Stream.map(&examine_llvm/1)

        given ->
          [examine_given(given, env)]
      end

    Enum.find(attempts, &match?({:ok, _}, &1)) ||
      {:error, mlir_advice(for {:error, problem} <- attempts, uniq: true, do: problem)}
  end

  defp examine_given(given, env) do
    case executable(given, env) do
      nil -> {:error, "LLVM_CONFIG_PATH is #{given}, which is not a program"}
      llvm_config -> examine_llvm(llvm_config)
    end
  end

  defp examine_llvm(llvm_config) do
    case ask(llvm_config, ~w(--version --prefix --bindir --libdir --includedir)) do
      [version, prefix, bin_dir, lib_dir, include_dir] ->
        check_llvm(llvm_config, %{
          version: version,
          prefix: prefix,
          bin_dir: bin_dir,
          lib_dir: lib_dir,
          include_dir: include_dir
        })

      _other ->
        {:error, "#{llvm_config} does not answer as llvm-config does"}
    end
  end

  defp check_llvm(llvm_config, llvm) do
    needed = [
      Path.join(llvm.include_dir, "mlir-c/IR.h"),
      Path.join(llvm.include_dir, "mlir/IR/OpBase.td"),
      Path.join(llvm.lib_dir, "libMLIR.so"),
      Path.join(llvm.bin_dir, "llvm-tblgen"),
      Path.join(llvm.bin_dir, "mlir-tblgen"),
      Path.join(llvm.bin_dir, "mlir-opt"),
      Path.join(llvm.include_dir, "llvm-c/Core.h")
    ]

    missing = Enum.reject(needed, &File.exists?/1)

    cond do
      not String.starts_with?(llvm.version, "#{@mlir_major}.") ->
        {:error, "#{llvm_config} is version #{llvm.version}"}

      missing != [] ->
        {:error, "the LLVM of #{llvm_config} lacks #{Enum.join(missing, ", ")}"}

      true ->
        {:ok, llvm}
    end
  end

  defp mlir_advice(problems) do
    cause = if problems == [], do: "there is no llvm-config", else: Enum.join(problems, "; ")

    """
    MLIR #{@mlir_major} was not found: #{cause}.
    On Debian 12: sudo apt-get install #{@debian_packages}
    Elsewhere, install LLVM and MLIR #{@mlir_major} with headers, tools and libMLIR.so, \
    and set LLVM_CONFIG_PATH to their llvm-config.\
    """
  end

  defp find_compiler(llvm, env) do
    wanted = setting(env, "ZIRIUM_CXX") || Path.join(llvm.bin_dir, "clang++")

    with cxx when is_binary(cxx) <- executable(wanted, env),
         [_ | _] <- ask(cxx, ["--version"]) do
      {:ok, cxx}
    else
      _missing ->
        {:error,
         """
         The C++ compiler #{wanted} is missing or does not run.
         On Debian 12: sudo apt-get install clang-22
         Elsewhere, set ZIRIUM_CXX to the compiler that built your MLIR.\
         """}
    end
  end

  # Rust links with one, and melior's build compiles with the other.
  defp check_system_compilers(env) do
    missing =
      for {variable, program} <- [{"CC", "cc"}, {"CXX", "c++"}],
          is_nil(setting(env, variable) || executable(program, env)),
          do: program

    if missing == [] do
      :ok
    else
      {:error,
       """
       The system's compilers are missing: #{Enum.join(missing, ", ")}.
       On Debian 12: sudo apt-get install g++\
       """}
    end
  end

  defp find_cargo(env) do
    rustup_cargo = Path.join(setting(env, "HOME") || "/", ".cargo/bin/cargo")

    with cargo when is_binary(cargo) <- executable("cargo", env) || executable(rustup_cargo, env),
         [banner | _] <- ask(cargo, ["--version"]),
         [version] <- Regex.run(~r/\d+\.\d+\.\d+/, banner) do
      if Version.compare(version, @oldest_rust) == :lt,
        do: {:error, rust_advice("#{cargo} is version #{version}")},
        else: {:ok, %{cargo: cargo, cargo_version: banner}}
    else
      _missing -> {:error, rust_advice("cargo is missing or does not run")}
    end
  end

  defp rust_advice(cause) do
    """
    Rust #{@oldest_rust} or later was not found: #{cause}.
    Install it from https://rustup.rs, or run: rustup update stable\
    """
  end

  defp setting(env, name), do: if(env[name] != "", do: env[name])

  defp executable(name, env) do
    name = if String.contains?(name, "/"), do: Path.expand(name), else: name

    case :os.find_executable(to_charlist(name), to_charlist(env["PATH"] || "")) do
      false -> nil
      path -> List.to_string(path)
    end
  end

  defp ask(program, arguments) do
    case System.cmd(program, arguments) do
      {output, 0} -> String.split(output, "\n", trim: true)
      _failure -> []
    end
  end
end
