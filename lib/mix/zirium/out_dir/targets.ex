defmodule Mix.Zirium.OutDir.Targets do
  @moduledoc false
  # Pairs each input of `--out-dir` with the name of its output in that folder.

  @extensions [".mlir", ".mlirbc"]

  @type t :: {input :: Path.t(), name :: Path.t()}

  @doc "Refuses outputs that would replace an input or one another."
  @spec list!(Zirium.Pipeline.Opt.Arguments.t()) :: [t()]
  def list!(%{inputs: inputs, out_dir: folder} = arguments) do
    targets =
      for(
        input <- inputs,
        {path, name} <- expand(input, folder),
        do: {path, rename(name, arguments)}
      )
      |> Enum.uniq_by(fn {path, _name} -> Path.expand(path) end)

    if targets == [],
      do: Mix.raise("there is no .mlir or .mlirbc file in #{Enum.join(inputs, ", ")}")

    for {name, [first, second | _]} <- Enum.group_by(targets, &elem(&1, 1), &elem(&1, 0)) do
      Mix.raise(
        "#{first} and #{second} would both be written to #{Path.join(folder, name)}. " <>
          "The files of an input folder keep their paths within it"
      )
    end

    sources = Map.new(targets, fn {path, _name} -> {identity(path), path} end)

    for {_path, name} <- targets, source = sources[identity(Path.join(folder, name))] do
      Mix.raise("--out-dir #{folder} would replace the input #{source}")
    end

    targets
  end

  defp expand(input, folder) do
    if File.dir?(input),
      do: walk(input, "", identity(folder)),
      else: [{input, Path.basename(input)}]
  end

  # Links to folders are not followed, as they can form a cycle.
  defp walk(root, relative, skipped) do
    for entry <- entries!(Path.join(root, relative)),
        not String.starts_with?(entry, "."),
        name = Path.join(relative, entry),
        path = Path.join(root, name),
        target <- visit(root, name, path, skipped),
        do: target
  end

  defp visit(root, name, path, skipped) do
    cond do
      not match?({:ok, %{type: :directory}}, File.lstat(path)) ->
        if Path.extname(name) in @extensions, do: [{path, name}], else: []

      identity(path) == skipped ->
        []

      true ->
        walk(root, name, skipped)
    end
  end

  defp entries!(folder) do
    case File.ls(folder) do
      {:ok, entries} -> Enum.sort(entries)
      {:error, reason} -> Mix.raise("cannot list #{folder}: #{:file.format_error(reason)}")
    end
  end

  defp rename(name, %{bytecode?: true}), do: Path.rootname(name) <> ".mlirbc"
  defp rename(name, _arguments), do: String.replace_suffix(name, ".mlirbc", ".mlir")

  defp identity(path) do
    case File.stat(path) do
      {:ok, stat} -> {stat.major_device, stat.inode}
      {:error, _reason} -> Path.expand(path)
    end
  end
end
