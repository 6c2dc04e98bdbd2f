defmodule Mix.Tasks.Compile.ZiriumNative do
  @moduledoc false
  # Fills priv/native with the NIF and its two programs: from a bundle, or else with cargo, when
  # the sources or the toolchain changed.

  use Mix.Task.Compiler

  alias Zirium.{Bundle, NativeSources, Prerequisites}

  # The VM looks for a NIF under this name on macOS too.
  @nif "libzirium_nif.so"
  @products [@nif, "zirium_reader", "zirium_tablegen"]
  @profile_folders %{"release" => "release", "dev" => "debug"}

  @impl true
  def run(arguments) do
    root = File.cwd!()
    force? = "--force-native" in arguments

    status =
      case System.get_env("ZIRIUM_BUNDLE", "") do
        "" -> keep_or_build(root, force?)
        setting -> install(root, setting, force: force?)
      end

    # A fresh checkout had no priv/ for Mix to link.
    Mix.Project.build_structure()
    {status, []}
  end

  @impl true
  def clean, do: File.rm_rf!(output_dir(File.cwd!()))

  @doc "Makes the bundle that `setting` names the `priv/native` under `root`."
  @spec install(Path.t(), String.t(), force: boolean(), cache: Path.t()) :: :ok | :noop
  def install(root, setting, options \\ []) do
    output = output_dir(root)
    # Mix compiles a dependency in that one's folder. The shell's variable has the user's.
    source = usable!(Bundle.Source.parse(setting, System.get_env("PWD", root)), setting)
    identity = Bundle.Source.identity(source)
    installed? = File.read(stamp(output)) == {:ok, identity} and Bundle.serves?(output, root)

    if options[:force] || not installed? do
      cache = options[:cache] || Path.join(:filename.basedir(:user_cache, "zirium"), "bundles")
      archive = usable!(Bundle.Source.fetch(source, cache), setting)
      Mix.shell().info("Unpacking Zirium's native library")

      replace(output, fn folder ->
        usable!(Bundle.unpack(archive, folder, root), setting)
        File.write!(stamp(folder), identity)
        # Mix compiles again what was made from this file only if it is newer.
        File.touch!(Path.join(folder, "toolchain"))
        File.rm_rf!(output)
      end)
    else
      :noop
    end
  end

  @doc "Brings `priv/native` under `root` up to date."
  @spec build(Path.t(), Prerequisites.t(), force: boolean(), profile: String.t()) :: :ok | :noop
  def build(root, found, options \\ []) do
    output = output_dir(root)
    complete? = Enum.all?(@products, &File.exists?(Path.join(output, &1)))
    profile = Keyword.get(options, :profile, "release")
    fingerprint = fingerprint(root, found, profile)
    stale? = options[:force] || not complete? || File.read(stamp(output)) != {:ok, fingerprint}

    if stale? do
      built = cargo_build(Path.join(root, "native"), found, profile)
      if Bundle.unpacked?(output), do: File.rm_rf!(output)
      File.mkdir_p!(output)

      for name <- @products do
        file = if name == @nif, do: Prerequisites.shared_library("zirium_link"), else: name
        replace(Path.join(output, name), &File.cp!(Path.join(built, file), &1))
      end

      replace(stamp(output), &File.write!(&1, fingerprint))
    end

    record_toolchain(found, Path.join(output, "toolchain"))
    if stale?, do: :ok, else: :noop
  end

  defp keep_or_build(root, force?) do
    output = output_dir(root)

    with false <- not force? and Bundle.serves?(output, root),
         {:ok, found} <- Prerequisites.find() do
      build(root, found, force: force?, profile: profile!())
    else
      true -> :noop
      {:error, message} -> Mix.raise("#{message}\n\n#{bundle_advice(output, force?)}")
    end
  end

  defp bundle_advice(output, force?) do
    if Bundle.unpacked?(output) and not force?,
      do: "The bundle that was installed no longer fits. Set ZIRIUM_BUNDLE to one that does.",
      else:
        "Or set ZIRIUM_BUNDLE to a bundle, which needs none of these: see docs/installation.md."
  end

  defp usable!(:ok, _setting), do: :ok
  defp usable!({:ok, value}, _setting), do: value

  defp usable!({:error, cause}, setting),
    do: Mix.raise("Zirium cannot use the bundle #{Bundle.Source.describe(setting)}: #{cause}")

  defp profile! do
    profile = System.get_env("ZIRIUM_PROFILE", "release")

    if not is_map_key(@profile_folders, profile),
      do: Mix.raise(~s(ZIRIUM_PROFILE must be "release" or "dev", got: #{inspect(profile)}))

    profile
  end

  defp output_dir(root), do: Path.join(root, "priv/native")
  defp stamp(output), do: Path.join(output, "fingerprint")

  # Zirium.Runtime.Toolchain is compiled again after this, so an unchanged file must keep its time.
  defp record_toolchain(found, path) do
    text =
      for key <- [:version, :bin_dir, :lib_dir, :include_dir, :cxx], into: "" do
        "#{key}=#{found[key]}\n"
      end

    text = text <> "cxx_flags=#{Enum.join(found.cxx_flags, "\t")}\n"
    if File.read(path) != {:ok, text}, do: replace(path, &File.write!(&1, text))
  end

  defp fingerprint(root, found, profile) do
    toolchain = [found.version, found.cargo_version, profile, System.get_env("RUSTFLAGS", "")]
    variables = for {name, value} <- Prerequisites.cargo_env(found), do: [name, "=", value]

    [NativeSources.of_library(root) | toolchain ++ variables]
    |> Enum.intersperse(0)
    |> :erlang.md5()
    |> Base.encode16()
  end

  defp cargo_build(native, found, profile) do
    Mix.shell().info("Compiling Zirium's native library against MLIR #{found.version}")
    target = Path.expand(System.get_env("CARGO_TARGET_DIR", "target"), native)
    # A shared target folder holds one library, perhaps another checkout's: have it linked anew.
    for root <- ~w(zirium_link/src/lib.rs zirium_mlir/src/bin/zirium_reader.rs),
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

    try do
      write.(unfinished)
      File.rename!(unfinished, path)
    after
      File.rm_rf(unfinished)
    end
  end
end
