defmodule Zirium.Upstream.PassHeaders do
  @moduledoc false
  # Reads the installed MLIR's passes from the headers that mlir-tblgen generated for it.

  @type pass :: %{
          flag: String.t(),
          summary: String.t(),
          options: [String.t()],
          for_functions?: boolean()
        }

  @doc "The passes declared under these folders of `mlir/`, such as `\"Conversion\"`."
  @spec read(Path.t(), [String.t()]) :: [pass()]
  def read(include_dir, folders) do
    for folder <- folders,
        path <- :filelib.wildcard(~c"mlir/#{folder}/**/Passes.h.inc", to_charlist(include_dir)),
        class <- include_dir |> Path.join(path) |> File.read!() |> classes(),
        do: parse(class)
  end

  defp classes(header), do: header |> String.split("Base : public ::mlir::") |> tl()

  defp parse(class) do
    [_, flag] = Regex.run(~r/getArgument\(\) const override { return "(.*?)"/, class)

    [_, summary] =
      Regex.run(~r/getDescription\(\) const override { return R"PD\((.*?)\)PD"/s, class)

    %{
      flag: flag,
      summary: summary |> String.split() |> Enum.join(" "),
      options: for([_, name] <- Regex.scan(~r/Option<.*?\{\*this, "([^"]+)"/, class), do: name),
      for_functions?: class =~ ~r/\AInterfacePass<[\w:]*FunctionOpInterface>/
    }
  end
end
