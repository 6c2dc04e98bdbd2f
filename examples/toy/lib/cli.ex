defmodule Toy.CLI do
  @moduledoc "The command line of `run.exs`."

  @sample Path.expand("../programs/network.toy", __DIR__)

  @doc "Runs a program and prints its result or, with `--emit`, prints its IR."
  @spec main([String.t()]) :: :ok | {:error, String.t()}
  def main(argv) do
    with {:ok, file, stage} <- parse(argv),
         {:ok, source} <- read(file),
         {:ok, text} <- perform(source, stage, file: file) do
      IO.puts(text)
    else
      {:error, %Toy.Error{} = error} -> {:error, Exception.message(error)}
      {:error, text} -> {:error, text}
    end
  end

  defp parse(argv) do
    stages = Map.new(Toy.stages(), &{to_string(&1), &1})

    with {opts, files, []} when length(files) < 2 <-
           OptionParser.parse(argv, strict: [emit: :string]),
         {:ok, stage} <- if(opts[:emit], do: Map.fetch(stages, opts[:emit]), else: {:ok, nil}) do
      {:ok, List.first(files, @sample), stage}
    else
      _mistake ->
        {:error,
         "usage: mix run examples/toy/run.exs [--emit #{Enum.join(Toy.stages(), "|")}] [FILE]"}
    end
  end

  defp read(file) do
    with {:error, reason} <- File.read(file),
         do: {:error, "cannot read #{file}: #{:file.format_error(reason)}"}
  end

  defp perform(source, nil, opts),
    do: with({:ok, value} <- Toy.run(source, opts), do: {:ok, show(value)})

  defp perform(source, stage, opts) do
    with {:ok, module} <- Toy.compile(source, stage, opts),
         do: {:ok, String.trim_trailing(to_string(module))}
  end

  defp show({name, fields}) do
    "#{name} { #{Enum.map_join(fields, ", ", fn {field, value} -> "#{field}: #{show(value)}" end)} }"
  end

  defp show(rows) when is_list(rows), do: "[#{Enum.map_join(rows, ", ", &show/1)}]"
  defp show(number), do: to_string(number)
end
