defmodule Mix.Tasks.Compile.ZiriumNative do
  @moduledoc false
  # Builds the NIF and its two programs in priv/native, when the sources or the toolchain changed.

  use Mix.Task.Compiler

  alias Zirium.Prerequisites

  @products ~w(libzirium_nif.so zirium_reader zirium_tablegen)
  @not_sources ~w(target fuzz tests)
  @profile_folders %{"release" => "release", "dev" => "debug"}

  @impl true
  def run(arguments) do
    case Prerequisites.find() do
      {:ok, found} ->
        options = [force: "--force-native" in arguments, profile: profile!()]
        status = build(File.cwd!(), found, options)
        # A fresh checkout had no priv/ for Mix to link.
        Mix.Project.build_structure()
        {status, []}

      {:error, message} ->
        Mix.raise(message)
    end
  end

  @impl true
  def clean, do: File.rm_rf!(output_dir(File.cwd!()))

  @doc "Brings `priv/native` under `root` up to date."
  @spec build(Path.t(), Prerequisites.t(), force: boolean(), profile: String.t()) :: :ok | :noop
  def build(root, found, options \\ []) do
    native = Path.join(root, "native")
    output = output_dir(root)
    File.mkdir_p!(output)
    record_toolchain(found, Path.join(output, "toolchain"))

    complete? = Enum.all?(@products, &File.exists?(Path.join(output, &1)))
    stamp = Path.join(output, "fingerprint")
    profile = Keyword.get(options, :profile, "release")
    fingerprint = fingerprint(native, found, profile)

    if options[:force] || not complete? || File.read(stamp) != {:ok, fingerprint} do
      built = cargo_build(native, found, profile)

      for name <- @products,
          do: replace(Path.join(output, name), &File.cp!(Path.join(built, name), &1))

      replace(stamp, &File.write!(&1, fingerprint))
      :ok
    else
      :noop
    end
  end

  defp profile! do
    profile = System.get_env("ZIRIUM_PROFILE", "release")

    if not is_map_key(@profile_folders, profile),
      do: Mix.raise(~s(ZIRIUM_PROFILE must be "release" or "dev", got: #{inspect(profile)}))

    profile
  end

  defp output_dir(root), do: Path.join(root, "priv/native")

  # Zirium.Runtime.Toolchain compiles this in, so an unchanged file must keep its time.
  defp record_toolchain(found, path) do
    text =
      for key <- [:version, :bin_dir, :lib_dir, :include_dir, :cxx], into: "" do
        "#{key}=#{found[key]}\n"
      end

    if File.read(path) != {:ok, text}, do: replace(path, &File.write!(&1, text))
  end

  defp fingerprint(native, found, profile) do
    toolchain = [found.version, found.cargo_version, profile, System.get_env("RUSTFLAGS", "")]
    variables = for {name, value} <- Prerequisites.cargo_env(found), do: [name, "=", value]

    # The presets are compiled into the library.
    root = Path.dirname(native)
    presets = Path.join(root, "priv/presets")

    files =
      for file <- sources(native) ++ if(File.dir?(presets), do: sources(presets), else: []) do
        [Path.relative_to(file, root), :erlang.md5(File.read!(file))]
      end

    (toolchain ++ variables ++ files) |> Enum.intersperse(0) |> :erlang.md5() |> Base.encode16()
  end

  defp sources(path) do
    if File.dir?(path) do
      for name <- Enum.sort(File.ls!(path)),
          name not in @not_sources and not String.starts_with?(name, "."),
          source <- sources(Path.join(path, name)),
          do: source
    else
      [path]
    end
  end

  defp cargo_build(native, found, profile) do
    Mix.shell().info("Compiling Zirium's native library against MLIR #{found.version}")
    target = Path.expand(System.get_env("CARGO_TARGET_DIR", "target"), native)
    # A shared target folder holds one library, perhaps another checkout's: have it linked anew.
    for root <- ~w(zirium_nif/src/lib.rs zirium_mlir/src/bin/zirium_reader.rs),
        do: File.touch(Path.join(native, root))

    arguments = ~w(build --profile=#{profile} --locked --workspace --target-dir) ++ [target]

    {_output, status} =
      System.cmd(found.cargo, arguments,
        cd: native,
        env: Prerequisites.cargo_env(found),
        into: IO.stream(:stderr, :line)
      )

    if status != 0, do: Mix.raise("cargo could not build Zirium's native library (see above)")
    Path.join(target, @profile_folders[profile])
  end

  # A running VM has the old library mapped, and writing into it would crash that VM.
  defp replace(path, write) do
    unfinished = "#{path}.#{System.pid()}.part"
    write.(unfinished)
    File.rename!(unfinished, path)
  end
end
