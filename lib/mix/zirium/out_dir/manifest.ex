defmodule Mix.Zirium.OutDir.Manifest do
  @moduledoc false
  # The fingerprints of an output folder. This is a stored format: every later release must read
  # version 1, which test/fixtures/fingerprints holds.
  #
  #     zirium-fingerprints version 1
  #     FINGERPRINT MD5_OF_THE_OUTPUT PERCENT_ENCODED_PATH_IN_THE_FOLDER

  alias Mix.Zirium.OutDir.Fingerprint
  alias Zirium.Document.AtomicFile

  @name ".zirium-fingerprints"
  @heading "zirium-fingerprints version "

  @type entry :: {fingerprint :: Fingerprint.t(), output :: Fingerprint.t()}
  @type t :: %{Path.t() => entry()}

  @spec path(Path.t()) :: Path.t()
  def path(folder), do: Path.join(folder, @name)

  @doc "A missing file is an empty manifest, and a damaged line only costs its own entry."
  @spec read(Path.t()) :: {:ok, t()} | {:error, String.t()}
  def read(folder) do
    case File.read(path(folder)) do
      {:ok, text} -> text |> String.split(["\r\n", "\n"], trim: true) |> decode()
      {:error, :enoent} -> {:ok, %{}}
      {:error, reason} -> {:error, "cannot be read: #{:file.format_error(reason)}"}
    end
  end

  @spec write(Path.t(), t()) :: :ok | {:error, Exception.t()}
  def write(folder, manifest) do
    lines =
      for {name, {fingerprint, output}} <- Enum.sort(manifest),
          do:
            "#{fingerprint} #{output} #{URI.encode(name, &(&1 == ?/ or URI.char_unreserved?(&1)))}\n"

    AtomicFile.write(path(folder), [@heading, "1\n" | lines])
  end

  defp decode([@heading <> "1" | lines]) do
    {:ok,
     for line <- lines, [fingerprint, output, name] <- [String.split(line, " ")], into: %{} do
       {URI.decode(name), {fingerprint, output}}
     end}
  end

  defp decode([@heading <> version | _lines]),
    do: {:error, "has version #{inspect(version)}, which this release does not know"}

  defp decode(_other), do: {:error, "is not a fingerprint file"}
end
