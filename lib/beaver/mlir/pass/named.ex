defmodule Beaver.MLIR.Pass.Named do
  @moduledoc false
  # Passes and pipelines that are modules: what they declare, which are registered, and how their
  # names and options are resolved.

  alias Beaver.MLIR.Pass
  alias Beaver.MLIR.PassManager.Text
  alias Zirium.Runtime.Native

  @type declaration :: %{
          kind: :pass | :pipeline,
          name: String.t() | nil,
          summary: String.t(),
          options: Pass.Options.t() | nil
        }

  @type known :: %{String.t() => module()}

  @doc "Checks the options of `use`."
  @spec declare!(:pass | :pipeline, keyword()) :: declaration()
  def declare!(kind, opts) do
    {name, options} = {opts[:name], opts[:options]}

    if (name || kind == :pipeline) && not (is_binary(name) and name =~ ~r/\A\w[\w.-]*\z/),
      do: raise(ArgumentError, ":name must be a flag such as \"my-pass\", got: #{inspect(name)}")

    options = if name || options, do: Pass.Options.declare!(options || [])
    %{kind: kind, name: name, summary: opts[:summary] || "", options: options}
  end

  @doc "`nil` for anything but a module of a pass or a pipeline."
  @spec declaration(term()) :: declaration() | nil
  def declaration(module) do
    if is_atom(module) and Code.ensure_loaded?(module) and
         function_exported?(module, :__pass__, 0),
       do: module.__pass__()
  end

  @spec name(module()) :: String.t()
  def name(module), do: declaration(module)[:name] || inspect(module)

  @spec register(module()) :: :ok
  def register(module) do
    :global.trans(
      {__MODULE__, self()},
      fn -> :persistent_term.put(__MODULE__, known!([module])) end,
      [node()]
    )
  end

  @doc "The registered modules and these, by name. Raises if two have one name."
  @spec known!([module()]) :: known()
  def known!(modules) do
    registered = :persistent_term.get(__MODULE__, %{})

    Enum.reduce(modules, registered, fn module, known ->
      name =
        declaration(module)[:name] ||
          raise ArgumentError,
                "#{inspect(module)} must use Beaver.MLIR.Pass or Beaver.MLIR.PassPipeline, with a :name"

      owner = known[name] || if(Native.pass_is_registered(name), do: :mlir, else: module)

      if owner != module do
        owner = if owner == :mlir, do: "one of MLIR's passes", else: inspect(owner)
        raise ArgumentError, "#{inspect(module)} cannot be named '#{name}': that is #{owner}"
      end

      Map.put(known, name, module)
    end)
  end

  @doc """
  Puts `{module, state}` for each pass that is a module or names one, and its passes for a pipeline.

  Text that is wrapped in an op's name becomes `{:wrapped, name, passes}`.
  """
  @spec resolve(term(), known()) :: term()
  def resolve(passes, known), do: resolve(passes, known, [])

  @doc "The lines that `--help` has for a module."
  @spec help(module()) :: [String.t()]
  def help(module) do
    %{name: name, summary: summary, options: options} = declaration(module)
    [String.trim("--#{name}  #{summary}") | Enum.map(Pass.Options.help(options), &"    #{&1}")]
  end

  defp resolve(passes, known, inside) when is_list(passes),
    do: Enum.map(passes, &resolve(&1, known, inside))

  defp resolve(%Pass{flag: flag, options: options}, known, inside) when is_map_key(known, flag),
    do: resolve({known[flag], Text.unwrap(options)}, known, inside)

  defp resolve(text, known, inside) when is_binary(text) do
    words = if known == %{}, do: [], else: List.flatten(Regex.scan(~r/[\w.-]+/, text))

    if Enum.any?(words, &is_map_key(known, &1)) do
      case Enum.map(Text.elements!(text), &element(&1, known, inside)) do
        [{anchor, passes}] when is_binary(anchor) -> {:wrapped, anchor, passes}
        passes -> passes
      end
    else
      text
    end
  end

  defp resolve({first, second}, known, inside) do
    case declaration(first) do
      nil -> {first, resolve(second, known, inside)}
      declared -> instance(first, declared, second, known, inside)
    end
  end

  defp resolve(other, known, inside),
    do: if(declaration(other), do: resolve({other, []}, known, inside), else: other)

  defp element({:nested, anchor, text}, known, inside),
    do: {anchor, Enum.map(Text.elements!(text), &element(&1, known, inside))}

  defp element({:pass, name, options}, known, inside) when is_map_key(known, name),
    do: resolve({known[name], options}, known, inside)

  defp element({:pass, name, ""}, _known, _inside), do: name
  defp element({:pass, name, options}, _known, _inside), do: "#{name}{#{options}}"

  defp instance(module, %{options: nil}, given, _known, _inside) when given in [[], %{}, nil],
    do: {module, nil}

  defp instance(module, declared, given, known, inside) do
    is_binary(given) or Keyword.keyword?(given) or (is_map(given) and not is_struct(given)) ||
      raise ArgumentError,
            "the options of '#{name(module)}' must be a keyword list or a map, got: #{inspect(given)}"

    values = Pass.Options.values!(declared.options || [], given, name(module))

    cond do
      declared.kind == :pass ->
        {module, values}

      {module, values} in inside ->
        raise ArgumentError, "pipeline '#{declared.name}' contains itself"

      true ->
        resolve(List.wrap(module.passes(values)), known, [{module, values} | inside])
    end
  end
end
