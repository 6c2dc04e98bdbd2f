defmodule Zirium.Bundle do
  @moduledoc false
  # A bundle is priv/native as a `.tar.gz`, with MLIR inside. Its manifest says which sources and
  # platform it is for, and has a checksum of every other file.

  alias Zirium.NativeSources

  @compile {:no_warn_undefined, [:crypto, {Mix, :ensure_application!, 1}]}
  @manifest "manifest"
  @heading "zirium bundle 1"

  @doc "This machine, such as `x86_64-linux`, from the VM's own name for it."
  @spec platform(String.t()) :: String.t()
  def platform(triple \\ to_string(:erlang.system_info(:system_architecture))) do
    [cpu | rest] = String.split(triple, "-")
    cpu = Map.get(%{"arm64" => "aarch64", "amd64" => "x86_64"}, cpu, cpu)

    cond do
      triple =~ "musl" -> "#{cpu}-linux-musl"
      triple =~ "linux" -> "#{cpu}-linux"
      triple =~ "darwin" -> "#{cpu}-macos"
      true -> Enum.join([cpu | rest], "-")
    end
  end

  @doc "Writes the manifest of `folder`, which was built from the sources under `root`."
  @spec seal(Path.t(), Path.t(), String.t()) :: :ok
  def seal(folder, root, version) do
    facts = [version: version, platform: platform(), sources: NativeSources.of_bundle(root)]
    sums = for file <- files(folder), do: {"file", "#{sha256(Path.join(folder, file))} #{file}"}
    lines = for {key, value} <- facts ++ sums, do: "#{key}=#{value}\n"
    File.write!(Path.join(folder, @manifest), [@heading, "\n" | lines])
  end

  @doc "Unpacks `archive` as `folder`, and checks that it serves the sources under `root` here."
  @spec unpack(Path.t(), Path.t(), Path.t()) :: :ok | {:error, String.t()}
  def unpack(archive, folder, root) do
    File.mkdir_p!(folder)

    with :ok <- extract(archive, folder),
         {:ok, manifest} <- read_manifest(folder),
         :ok <- check_purpose(manifest, root),
         :ok <- check_files(manifest, folder) do
      check_runs(folder)
    end
  end

  @doc "Whether `folder` holds all the files of a bundle for these sources and this machine."
  @spec serves?(Path.t(), Path.t()) :: boolean()
  def serves?(folder, root) do
    with {:ok, manifest} <- read_manifest(folder), :ok <- check_purpose(manifest, root) do
      Enum.all?(manifest.files, fn {file, _sum} -> File.exists?(Path.join(folder, file)) end)
    else
      {:error, _cause} -> false
    end
  end

  @doc "Whether `folder` came from a bundle, of whatever sources."
  @spec unpacked?(Path.t()) :: boolean()
  def unpacked?(folder), do: File.exists?(Path.join(folder, @manifest))

  @spec sha256(Path.t()) :: String.t()
  def sha256(path) do
    start(:crypto)

    File.open!(path, [:read, :raw], fn file ->
      file
      |> IO.binstream(1_048_576)
      |> Enum.reduce(:crypto.hash_init(:sha256), &:crypto.hash_update(&2, &1))
      |> :crypto.hash_final()
      |> Base.encode16(case: :lower)
    end)
  end

  @doc "Starts one of OTP's applications, which newer versions of Mix take off the code path."
  @spec start(atom()) :: :ok
  def start(application) do
    if function_exported?(Mix, :ensure_application!, 1), do: Mix.ensure_application!(application)
    {:ok, _started} = Application.ensure_all_started(application)
    :ok
  end

  defp extract(archive, folder) do
    case :erl_tar.extract(to_charlist(archive), [:compressed, cwd: to_charlist(folder)]) do
      :ok ->
        :ok

      {:error, {_file, reason}} when reason in [:enospc, :edquot, :eacces, :erofs] ->
        {:error, "it cannot be unpacked in #{folder}: #{:file.format_error(reason)}"}

      {:error, reason} ->
        {:error, "it is damaged, or is not a .tar.gz archive (#{:erl_tar.format_error(reason)})"}
    end
  end

  defp read_manifest(folder) do
    with {:ok, @heading <> "\n" <> text} <- File.read(Path.join(folder, @manifest)),
         entries = Regex.scan(~r/^(\w+)=(.*)$/m, text, capture: :all_but_first),
         %{"version" => version, "platform" => platform, "sources" => sources} <-
           Map.new(entries, &List.to_tuple/1) do
      files = for ["file", <<sum::binary-64, " ", file::binary>>] <- entries, do: {file, sum}
      {:ok, %{version: version, platform: platform, sources: sources, files: files}}
    else
      _other -> {:error, "it has no manifest of a bundle; scripts/bundle writes one"}
    end
  end

  defp check_purpose(manifest, root) do
    sources = NativeSources.of_bundle(root)

    cond do
      manifest.platform != platform() ->
        {:error, "it was made for another platform, #{manifest.platform}; this is #{platform()}"}

      manifest.sources != sources ->
        {:error,
         "it was made for other sources: Zirium #{manifest.version} with the digest " <>
           "#{manifest.sources}, and those in #{root} have #{sources}"}

      true ->
        :ok
    end
  end

  defp check_files(manifest, folder) do
    present = Map.new(files(folder), &{&1, sha256(Path.join(folder, &1))})
    listed = Map.new(manifest.files)

    case Enum.find(Map.keys(Map.merge(present, listed)), &(present[&1] != listed[&1])) do
      nil -> :ok
      file when not is_map_key(present, file) -> {:error, "it is damaged: #{file} is missing"}
      file -> {:error, "it is damaged: #{file} does not match the manifest"}
    end
  end

  # The loader knows best whether this system's C and C++ libraries are recent enough.
  defp check_runs(folder) do
    reader = Path.join(folder, "zirium_reader")

    case System.cmd("sh", ["-c", ~s("$0" --version), reader], stderr_to_stdout: true) do
      {_version, 0} ->
        :ok

      {output, status} ->
        output = output |> String.replace(folder <> "/", "") |> String.trim()
        {:error, "its programs do not run on this system (status #{status}):\n#{output}"}
    end
  end

  defp files(folder) do
    for name <- :filelib.wildcard(~c"**", to_charlist(folder)),
        file = to_string(name),
        file != @manifest and File.regular?(Path.join(folder, file)),
        do: file
  end
end
