defmodule Zirium.Document.AtomicFile do
  @moduledoc false
  # Replaces a file whole or not at all.

  @most_links 40

  @doc "Keeps the file's mode and any links to it. A device or a pipe is written to as it is."
  @spec write(Path.t(), iodata()) :: :ok | {:error, Exception.t()}
  def write(path, bytes) do
    outcome =
      case stream?(path) or File.stat(path) do
        true -> File.write(path, bytes, [:append])
        {:ok, %{type: :regular, mode: mode}} -> replace(follow(path, @most_links), bytes, mode)
        {:ok, _other} -> File.write(path, bytes)
        {:error, :enoent} -> replace(follow(path, @most_links), bytes, nil)
        {:error, reason} -> {:error, reason}
      end

    with {:error, reason} <- outcome,
         do: {:error, %File.Error{action: "write to file", path: path, reason: reason}}
  end

  # These may lead to a file that the shell has open, perhaps to append to it.
  defp stream?(path), do: Path.expand(path) =~ ~r{\A/(dev|proc/self)/(stdout|stderr|fd/\d+)\z}

  defp replace(path, bytes, mode) do
    name = ".zirium-#{System.pid()}-#{System.unique_integer([:positive])}.tmp"
    unfinished = Path.join(Path.dirname(path), name)

    with :ok <- File.write(unfinished, bytes),
         :ok <- if(mode, do: File.chmod(unfinished, mode), else: :ok),
         :ok <- File.rename(unfinished, path) do
      :ok
    else
      error ->
        _ = File.rm(unfinished)
        error
    end
  end

  defp follow(path, links_left) do
    case File.read_link(path) do
      {:ok, target} when links_left > 0 ->
        follow(Path.absname(target, Path.dirname(path)), links_left - 1)

      _no_link ->
        path
    end
  end
end
