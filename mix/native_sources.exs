defmodule Zirium.NativeSources do
  @moduledoc false
  # Digests of the files that the contents of priv/native are made from. They are the same in a
  # checkout and in a package.

  # The presets are compiled into the library.
  @library ~w(native priv/presets)
  # A bundle also has what these read from MLIR's `.td` files.
  @readers ~w(lib/beaver/mlir/ods lib/beaver/mlir/pass/record.ex lib/beaver/mlir/pass/upstream.ex)
  @not_sources ~w(target fuzz tests layers)

  @spec of_library(Path.t()) :: String.t()
  def of_library(root), do: digest(root, @library)

  @spec of_bundle(Path.t()) :: String.t()
  def of_bundle(root), do: digest(root, @library ++ @readers)

  defp digest(root, places) do
    files =
      for place <- places, file <- sources(root, place) do
        # Git may check text out with either line ending.
        text = root |> Path.join(file) |> File.read!() |> :binary.replace("\r\n", "\n", [:global])
        [file, 0, :erlang.md5(text)]
      end

    files |> :erlang.md5() |> Base.encode16(case: :lower)
  end

  defp sources(root, place) do
    case File.ls(Path.join(root, place)) do
      {:ok, names} ->
        for name <- Enum.sort(names),
            name not in @not_sources and not String.starts_with?(name, "."),
            source <- sources(root, Path.join(place, name)),
            do: source

      {:error, :enoent} ->
        []

      {:error, _not_a_folder} ->
        [place]
    end
  end
end
