Code.require_file("../mix/manual.exs", __DIR__)

defmodule Zirium.ManualTest do
  use ExUnit.Case, async: true

  alias Zirium.Manual

  defp prose(path), do: String.replace(File.read!(path), ~r/^ *```.*?^ *```$/ms, "")

  defp links(text),
    do:
      for(
        [_, to] <- Regex.scan(~r/\]\(([^)\s]+)\)/, text),
        uri = URI.parse(to),
        !uri.scheme,
        do: uri
      )

  # GitHub drops punctuation from a heading and ExDoc makes it a dash. A link must suit both.
  defp anchors(path) do
    for [_, heading] <- Regex.scan(~r/^#+ (.*)$/m, String.downcase(prose(path))),
        github = heading |> String.replace(~r/[^\w -]/u, "") |> String.replace(" ", "-"),
        github == heading |> String.replace(~r/\W+/u, "-") |> String.trim("-"),
        do: github
  end

  defp arrives?(file, uri),
    do: File.exists?(file) and (!uri.fragment or uri.fragment in anchors(file))

  defp public_docs do
    for module <- Application.spec(:zirium, :modules),
        Path.relative_to_cwd(to_string(module.module_info(:compile)[:source])) =~ ~r"^lib/",
        {:docs_v1, _, _, _, %{} = doc, _, entries} <- [Code.fetch_docs(module)] do
      {module,
       Enum.join([doc["en"] | for({_, _, _, %{"en" => text}, _} <- entries, do: text)], "\n")}
    end
  end

  test "the README lists each page once" do
    pages = Manual.pages()
    files = Enum.flat_map(~w(docs/*.md notebooks/*.livemd examples/*/README.md), &Path.wildcard/1)
    assert files -- Enum.map(pages, & &1.path) == []
    assert pages -- Enum.uniq_by(pages, & &1.id) == []
  end

  test "each link of a page arrives" do
    broken =
      for %{path: page} <- Manual.pages(),
          uri <- links(prose(page)),
          not arrives?(
            if(uri.path, do: Path.join(Path.dirname(page), uri.path), else: page),
            uri
          ),
          do: "#{page}: #{uri}"

    assert broken == []
  end

  test "each link of a module's documentation arrives at a page" do
    pages = Map.new(Manual.pages(), &{Path.basename(&1.path), &1.path})

    broken =
      for {module, text} <- public_docs(),
          %{path: path} = uri when path != nil <- links(text),
          Path.extname(path) in [".md", ".livemd"],
          not (is_map_key(pages, path) and arrives?(pages[path], uri)),
          do: "#{inspect(module)}: #{uri}"

    assert broken == []
  end

  test "each public module has a group" do
    groups = Keyword.values(Manual.config()[:groups_for_modules])

    loose =
      for {module, _text} <- public_docs(),
          not String.starts_with?(inspect(module), "Mix.Tasks."),
          not Enum.any?(groups, &if(is_list(&1), do: module in &1, else: inspect(module) =~ &1)),
          do: module

    assert loose == []
  end
end
