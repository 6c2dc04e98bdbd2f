defmodule Beaver.MLIR.Plugin do
  @moduledoc """
  Loads dialects and passes from shared libraries, in the form that `mlir-opt` loads.

  A plugin is trusted native code: a fault in it can take the VM down. It stays in memory for the
  life of the VM. See [Plugins](plugins.md).

  A name with a slash is a path. Any other, such as `"gauge"`, is looked up as `libgauge.so` in
  the folders of the `:search_path` option, then in those of `ZIRIUM_MLIR_PLUGIN_PATH`. A file
  name that ends in `.so` is tried in the working folder first, and then in the same ones.
  """

  alias __MODULE__.Error
  alias Beaver.{MLIR, Options}
  alias Zirium.Runtime.{Native, Toolchain}

  @variable "ZIRIUM_MLIR_PLUGIN_PATH"

  @typedoc "What the plugin says of itself, its file, and the dialects that it registers."
  @type info :: %{name: String.t(), version: String.t(), path: Path.t(), dialects: [String.t()]}

  @type name :: Path.t() | atom()
  @type options :: [search_path: Path.t() | [Path.t()]]
  @type result :: {:ok, info()} | {:error, Error.t()}

  @doc """
  Adds a plugin's dialects to this context alone: all of them, or none.

  Loading it again does nothing.
  """
  @spec load_dialect(MLIR.Context.t(), name(), options()) :: result()
  def load_dialect(ctx, name_or_path, opts \\ []),
    do: load("dialect", name_or_path, opts, &Native.plugin_load_dialect(ctx, &1))

  @doc """
  Registers a plugin's passes. MLIR has one pass registry, so every context gets them.

  Loading it again does nothing.
  """
  @spec load_pass(name(), options()) :: result()
  def load_pass(name_or_path, opts \\ []),
    do: load("pass", name_or_path, opts, &Native.plugin_load_pass(&1))

  @doc "Like `load_dialect/3`, but gives the info or raises `Beaver.MLIR.Plugin.Error`."
  @spec load_dialect!(MLIR.Context.t(), name(), options()) :: info()
  def load_dialect!(ctx, name_or_path, opts \\ []),
    do: unwrap(load_dialect(ctx, name_or_path, opts))

  @doc "Like `load_pass/2`, but gives the info or raises `Beaver.MLIR.Plugin.Error`."
  @spec load_pass!(name(), options()) :: info()
  def load_pass!(name_or_path, opts \\ []), do: unwrap(load_pass(name_or_path, opts))

  @doc false
  @spec load_configured!(MLIR.Context.t()) :: [info()]
  def load_configured!(ctx) do
    for({name, opts} <- configured(:dialect_plugins), do: load_dialect!(ctx, name, opts)) ++
      for {name, opts} <- configured(:pass_plugins), do: load_pass!(name, opts)
  end

  defp configured(key) do
    for entry <- List.wrap(Application.get_env(:zirium, key)) do
      case entry do
        {name, opts} when is_list(opts) ->
          {name, opts}

        name when is_binary(name) or is_atom(name) ->
          {name, []}

        other ->
          raise ArgumentError,
                "config :zirium, #{key}: expected a name, a path or {name, options}, " <>
                  "got: #{inspect(other)}"
      end
    end
  end

  defp load(kind, plugin, opts, open) do
    opts = Options.validate!(opts, [search_path: []], "load_#{kind}")
    plugin = if is_list(plugin), do: IO.chardata_to_string(plugin), else: Options.name!(plugin)
    places = places(plugin, folders(opts[:search_path]))

    with path when path != nil <- Enum.find(places, &File.regular?/1),
         {:ok, {name, version, dialects}} <- open.(path) |> explain(kind, plugin, path) do
      # Every registry starts with `builtin`.
      {:ok, %{name: name, version: version, path: path, dialects: dialects -- ["builtin"]}}
    else
      nil ->
        message = "cannot find the #{kind} plugin #{inspect(plugin)}" <> looked(places, plugin)
        {:error, %Error{reason: :not_found, message: message, plugin: plugin, tried: places}}

      {:error, error} ->
        {:error, error}
    end
  end

  defp folders([first | _] = charlist) when is_integer(first), do: folders([charlist])

  defp folders(search_path) do
    given =
      for folder <- List.wrap(search_path) do
        if is_binary(folder) or is_list(folder),
          do: IO.chardata_to_string(folder),
          else: raise(ArgumentError, ":search_path lists folders, got: #{inspect(folder)}")
      end

    given ++ String.split(System.get_env(@variable, ""), ":", trim: true)
  end

  defp places(plugin, folders) do
    cond do
      String.contains?(plugin, "/") -> [plugin]
      plugin =~ ~r/\.(so(\.\d+)*|dylib)\z/ -> [plugin | Enum.map(folders, &Path.join(&1, plugin))]
      true -> for folder <- folders, name <- file_names(plugin), do: Path.join(folder, name)
    end
    |> Enum.map(&Path.expand/1)
    |> Enum.uniq()
  end

  # On macOS, a plugin may have either extension.
  defp file_names(plugin),
    do: for(it <- Enum.uniq([".so", Toolchain.library_extension()]), do: "lib#{plugin}#{it}")

  defp looked([], plugin),
    do:
      ": there is nowhere to look for lib#{plugin}.so. Give a path, :search_path or #{@variable}"

  defp looked(places, _plugin), do: Enum.join(["; tried" | places], "\n  ")

  defp explain({:ok, found}, _kind, _plugin, _path), do: {:ok, found}

  defp explain({:error, {reason, text}}, kind, plugin, path) do
    message = "cannot load the #{kind} plugin #{path}: #{text}#{advice(reason)}"
    {:error, %Error{reason: reason, message: message, plugin: plugin, path: path}}
  end

  defp advice(reason) when reason in [:api_version, :unresolved_symbols] do
    ". Build it against MLIR #{Toolchain.version()} with the flags of `mix zirium.plugin_flags`" <>
      if(reason == :unresolved_symbols, do: ", and link what it needs beyond MLIR", else: "")
  end

  defp advice(_reason), do: ""

  defp unwrap({:ok, info}), do: info
  defp unwrap({:error, error}), do: raise(error)
end
