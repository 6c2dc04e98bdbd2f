defmodule Zirium.Prerequisites do
  @moduledoc false
  # Finds MLIR, its C++ compiler and cargo, or says what to install.

  @mlir_major 22
  @oldest_rust "1.91.0"
  @debian_packages "libmlir-22-dev mlir-22-tools llvm-22-dev libclang-22-dev clang-22 " <>
                     "libpolly-22-dev libzstd-dev zlib1g-dev"
  @usual_places ~w(
    llvm-config-22 /usr/lib/llvm-22/bin/llvm-config /usr/lib64/llvm22/bin/llvm-config
    /opt/homebrew/opt/llvm@22/bin/llvm-config /usr/local/opt/llvm@22/bin/llvm-config
    llvm-config /usr/local/bin/llvm-config /opt/llvm/bin/llvm-config
    /opt/homebrew/opt/llvm/bin/llvm-config /usr/local/opt/llvm/bin/llvm-config
  )
  @questions ~w(--version --prefix --bindir --libdir --includedir --has-rtti --assertion-mode)

  @type env :: %{optional(String.t()) => String.t()}
  @type t :: %{
          version: String.t(),
          prefix: Path.t(),
          bin_dir: Path.t(),
          lib_dir: Path.t(),
          include_dir: Path.t(),
          cxx: Path.t(),
          cxx_flags: [String.t()],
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
      {"ZIRIUM_CXX", found.cxx},
      {"ZIRIUM_CXX_FLAGS", Enum.join(found.cxx_flags, "\t")}
    ]
  end

  @doc "The flags for code that derives from MLIR's classes, from `llvm-config`'s answers."
  @spec cxx_flags(Path.t(), String.t(), String.t()) :: [String.t()]
  def cxx_flags(include_dir, rtti, assertions) do
    # To name the system's folder puts it before the C++ library's, whose `#include_next` then fails.
    ~w(-std=c++17 -fPIC -fno-exceptions) ++
      if(rtti == "NO", do: ["-fno-rtti"], else: []) ++
      if(assertions == "ON", do: [], else: ["-DNDEBUG"]) ++
      if(Path.expand(include_dir) == "/usr/include", do: [], else: ["-isystem", include_dir])
  end

  @doc "The file name of a shared library on this system."
  @spec shared_library(String.t()) :: String.t()
  def shared_library(name),
    do: if(:os.type() == {:unix, :darwin}, do: "lib#{name}.dylib", else: "lib#{name}.so")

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
    case ask(llvm_config, @questions) do
      [version, prefix, bin_dir, lib_dir, include_dir, rtti, assertions] ->
        check_llvm(llvm_config, %{
          version: version,
          prefix: prefix,
          bin_dir: bin_dir,
          lib_dir: lib_dir,
          include_dir: include_dir,
          cxx_flags: cxx_flags(include_dir, rtti, assertions)
        })

      _other ->
        {:error, "#{llvm_config} does not answer as llvm-config does"}
    end
  end

  defp check_llvm(llvm_config, llvm) do
    needed = [
      Path.join(llvm.include_dir, "mlir-c/IR.h"),
      Path.join(llvm.include_dir, "mlir/IR/OpBase.td"),
      Path.join(llvm.lib_dir, shared_library("MLIR")),
      Path.join(llvm.bin_dir, "llvm-ar"),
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
    With apt: sudo apt-get install #{@debian_packages}
    With Homebrew: brew install llvm@#{@mlir_major}
    Elsewhere, install LLVM and MLIR #{@mlir_major} with headers, tools and #{shared_library("MLIR")}, \
    and set LLVM_CONFIG_PATH to their llvm-config.\
    """
  end

  defp find_compiler(llvm, env) do
    builder = builder(llvm)

    usual =
      if builder == "GCC", do: ["g++"], else: [Path.join(llvm.bin_dir, "clang++"), "clang++"]

    wanted = List.wrap(setting(env, "ZIRIUM_CXX") || usual)

    with cxx when is_binary(cxx) <- Enum.find_value(wanted, &executable(&1, env)),
         [banner | _] <- ask(cxx, ["--version"]) do
      kind = if banner =~ "clang", do: "Clang", else: "GCC"

      if builder in [kind, nil],
        do: {:ok, cxx},
        else: {:error, compiler_advice("#{cxx} is #{kind}, but #{builder} built MLIR", builder)}
    else
      _missing -> {:error, compiler_advice("#{hd(wanted)} is missing or does not run", builder)}
    end
  end

  defp compiler_advice(cause, builder) do
    """
    The C++ compiler #{cause}.
    With apt: sudo apt-get install #{if builder == "GCC", do: "g++", else: "clang-22"}
    Elsewhere, set ZIRIUM_CXX to the compiler that built your MLIR.\
    """
  end

  # MLIR knows a trait by the name that the compiler gives its type, and the two compilers' names
  # differ. MLIR's libraries hold such names. The smallest comes first.
  defp builder(llvm) do
    marks = %{"[DesiredTypeName = " => "Clang", "[with DesiredTypeName = " => "GCC"}

    Enum.find_value(
      ["libMLIRCAPIIR.a", shared_library("MLIR-C"), shared_library("MLIR")],
      fn name ->
        with {:ok, code} <- File.read(Path.join(llvm.lib_dir, name)),
             {_start, _length} = found <- :binary.match(code, Map.keys(marks)) do
          marks[:binary.part(code, found)]
        else
          _nothing -> nil
        end
      end
    )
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
       With apt: sudo apt-get install g++\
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
    Install it from https://rustup.rs, or run: rustup update stable
    On Debian: sudo apt-get install cargo-web\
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
