defmodule Zirium.Manual do
  @moduledoc false
  # What `mix docs` builds. The pages, their groups and their order are those of the README's tables.

  @modules [
    "Defining dialects": ~r/^Beaver\.(Slang|MLIR\.IRDL)\b/,
    IR: ~w(MLIR MLIR.Context MLIR.Module MLIR.Operation MLIR.Region MLIR.Block MLIR.Value
           MLIR.OpOperand MLIR.Type MLIR.Attribute MLIR.Location MLIR.SymbolTable MLIR.IRMapping
           MLIR.Bytecode MLIR.Diagnostic MLIR.HandleError MLIR.NamedAttribute Walker),
    "Building IR": ~r/^Beaver(\.(Changeset|Deferred|Env|Sigils|SSA|MLIR\.ODS))?$/,
    Patterns: ~r/^Beaver\.(Pattern|MLIR\.((Frozen|Greedy|Pattern)?Rewrite\w*|PatternTrace))\b/,
    Passes: ~w(Composer MLIR.Pass MLIR.PassManager MLIR.PassPipeline MLIR.Transform
               MLIR.Transform.Result MLIR.Transform.Error),
    Analyses:
      ~r/^Beaver\.MLIR\.(Analysis|CallGraph|DataFlow|\w*DominanceInfo|IntRange|Utilities)\b/,
    Lowering: ~r/^Beaver\.MLIR\.(Conversion|TypeConverter)/,
    Execution: ~w(MLIR.ExecutionEngine MLIR.Buffer ENIF ENIF.Type ENIF.UseENIFAlloc),
    Interfaces: ~r/^Beaver\.MLIR\.(\w+Interface|MemoryEffects|ConditionallySpeculatable)\b/,
    "Testing and tools": ~r/^(Zirium\.(Assertions|Batch|Case|Diagram)|Beaver\.MLIR\.Plugin)\b/,
    "Text of any dialect": ~r/^Zirium\b/,
    "Upstream's dialects": ~r/^Beaver\.MLIR\.Dialect\b/,
    # Programs written for Beaver call these, and new ones have no need to.
    "Beaver compatibility":
      ~r/^(Kinda|Beaver\.(Native|MLIR\.(AffineMap|CAPI|(Function|Shaped)Type|Identifier|IRRewriter|LogicalResult|StringRef)))\b/
  ]

  @doc "The options of ExDoc."
  @spec config() :: keyword()
  def config do
    [
      main: "readme",
      formatters: ["html"],
      extras:
        for(
          page <- pages(),
          do: {String.to_atom(page.path), filename: page.id, title: page.title}
        ),
      groups_for_extras: for({group, pages} <- groups(), do: {group, Enum.map(pages, & &1.path)}),
      groups_for_modules: for({group, members} <- @modules, do: {group, modules(members)}),
      groups_for_docs: [
        Types: &(&1[:kind] in [:type, :opaque]),
        Callbacks: &(&1[:kind] in [:callback, :macrocallback]),
        Functions: &(!&1[:beaver]),
        "Beaver's spellings": & &1[:beaver]
      ],
      nest_modules_by_prefix: [Beaver.MLIR, Beaver.MLIR.Dialect],
      # A notebook installs the checkout that it is in, so it cannot run from the site.
      before_closing_head_tag: %{html: "<style>.livebook-badge-container {display: none}</style>"},
      assets: %{"examples" => "examples"},
      markdown_processor: __MODULE__
    ]
  end

  defp modules(%Regex{} = pattern), do: pattern
  defp modules(names), do: Enum.map(names, &Module.concat(Beaver, &1))

  @doc "Every page, in reading order."
  @spec pages() :: [%{path: Path.t(), id: String.t(), title: String.t()}]
  def pages do
    listed = Enum.flat_map(groups(), &elem(&1, 1))
    [page("Overview", "README.md") | listed] ++ [page("Licence", "LICENSE")]
  end

  defp groups do
    [_before, documentation] = String.split(File.read!("README.md"), "\n## Documentation\n")

    for section <- tl(String.split(documentation, "\n### ")) do
      [group, table] = String.split(section, "\n", parts: 2)
      rows = Regex.scan(~r/^\| \[(.*?)\]\((.*?)\)/m, table)
      {group, for([_row, title, path] <- rows, do: page(title, path))}
    end
  end

  defp page(title, path) do
    name = if path =~ "/README.md", do: Path.dirname(path), else: Path.rootname(path)
    %{path: path, id: String.downcase(Path.basename(name)), title: title}
  end

  # As ExDoc's Markdown processor, this module mends links. A page's links are relative to its file,
  # so that they work in a checkout, but the site is flat and ExDoc knows a page by its base name.

  @doc false
  @spec available?() :: boolean()
  def available?, do: true

  @doc false
  @spec to_ast(String.t(), keyword()) :: list()
  def to_ast(text, options) do
    # ExDoc is no dependency, so the compiler does not know it.
    ast = apply(ExDoc.Markdown.Earmark, :to_ast, [text, options])
    file = Path.relative_to_cwd(options[:file] || "")
    if Path.extname(file) in [".md", ".livemd"], do: relink(ast, Path.dirname(file)), else: ast
  end

  defp relink(nodes, folder) when is_list(nodes), do: Enum.map(nodes, &relink(&1, folder))

  defp relink({:a, attributes, text, meta}, folder) do
    case address(URI.parse(attributes[:href]), folder) do
      nil -> {:span, [], text, meta}
      uri -> {:a, [href: URI.to_string(uri)], text, meta}
    end
  end

  defp relink({tag, attributes, children, meta}, folder),
    do: {tag, attributes, relink(children, folder), meta}

  defp relink(text, _folder), do: text

  defp address(%URI{scheme: nil, path: path} = uri, folder) when path != nil do
    file = Path.relative_to_cwd(Path.expand(path, folder))

    cond do
      page = Enum.find(pages(), &(&1.path == file)) -> %{uri | path: "#{page.id}.html"}
      String.starts_with?(file, "examples/") and File.regular?(file) -> %{uri | path: file}
      true -> nil
    end
  end

  defp address(uri, _folder), do: uri
end
