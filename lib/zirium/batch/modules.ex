defmodule Zirium.Batch.Modules do
  @moduledoc false
  # Sends another VM the modules that a job needs and that it lacks. What it has of its own stays.

  alias Beaver.Slang.KeptCode
  alias Zirium.Batch.Job

  @type call :: (module(), atom(), list() -> term())

  # The file name of modules that were sent, which a later version may replace.
  @origin ~c"zirium_batch"

  @doc "Raises unless the code of every module that the job names can be sent."
  @spec check!(Job.t()) :: :ok
  def check!(job) do
    case Enum.find(named_in(job), &(:code.which(&1) != :preloaded and !KeptCode.code(&1))) do
      nil -> :ok
      module -> raise ArgumentError, advice(module, Atom.to_string(module))
    end
  end

  @doc "Sends what the job, or any other term, names, and what that code names in turn."
  @spec send(term(), call()) :: :ok
  def send(job, call), do: send(named_in(job), [], call)

  @doc "Runs on the other VM: whether each module is its `:own`, is `:current`, or is `:wanted`."
  @spec survey([{module(), binary()}]) :: [{module(), :own | :current | :wanted}]
  def survey(versions), do: for({module, md5} <- versions, do: {module, standing(module, md5)})

  @doc "Runs on the other VM, perhaps for several batches at once."
  @spec load(module(), binary()) :: :ok
  def load(module, code) do
    {:ok, {^module, md5}} = :beam_lib.md5(code)

    :global.trans(
      {{__MODULE__, module}, self()},
      fn ->
        if standing(module, md5) == :wanted do
          {:module, ^module} = :code.load_binary(module, @origin, code)
          # This node may have to pass it on to an isolated VM.
          KeptCode.keep(module, code)
        end
      end,
      [node()]
    )

    :ok
  end

  defp advice(_module, "elixir_compiler_" <> _) do
    "a function from the top level of a script cannot go to another VM; " <>
      "move it into a module that has `use Zirium.Batch.Portable`"
  end

  defp advice(module, _name) do
    "#{inspect(module)} has no .beam file, so it cannot go to another VM; " <>
      "add `use Zirium.Batch.Portable` to it, or move it to lib/"
  end

  defp standing(module, md5) do
    case :code.which(module) do
      :non_existing -> :wanted
      @origin -> if module.module_info(:md5) == md5, do: :current, else: :wanted
      _elsewhere -> :own
    end
  end

  defp send([], _seen, _call), do: :ok

  defp send(modules, seen, call) do
    versions = for module <- modules, do: {module, module.module_info(:md5)}

    mentioned =
      for {module, standing} <- call.(__MODULE__, :survey, [versions]),
          standing != :own,
          code = KeptCode.code(module) do
        if standing == :wanted, do: call.(__MODULE__, :load, [module, code])
        constants(code)
      end

    seen = modules ++ seen
    send(named_in(mentioned) -- seen, seen, call)
  end

  defp constants(code) do
    {:ok, {_module, [{:atoms, atoms}, {_name, table}]}} =
      :beam_lib.chunks(code, [:atoms, ~c"LitT"], [:allow_missing_chunks])

    [atoms | literals(table)]
  end

  defp literals(:missing_chunk), do: []

  # From OTP 28 the table is not compressed, and its size is given as zero.
  defp literals(<<size::32, table::binary>>) do
    <<_count::32, entries::binary>> = if size == 0, do: table, else: :zlib.uncompress(table)
    for <<length::32, term::binary-size(length) <- entries>>, do: :erlang.binary_to_term(term)
  end

  defp named_in(term), do: term |> atoms([]) |> modules()

  # Looking for every atom on the code path would be slow, so Erlang modules must be loaded.
  defp modules(atoms) do
    for atom <- Enum.uniq(atoms),
        :erlang.module_loaded(atom) or
          (String.starts_with?(Atom.to_string(atom), "Elixir.") and Code.ensure_loaded?(atom)),
        do: atom
  end

  defp atoms(atom, found) when is_atom(atom), do: [atom | found]
  defp atoms([head | tail], found), do: atoms(tail, atoms(head, found))
  defp atoms(tuple, found) when is_tuple(tuple), do: atoms(Tuple.to_list(tuple), found)
  defp atoms(map, found) when is_map(map), do: atoms(Map.to_list(map), found)

  defp atoms(fun, found) when is_function(fun),
    do: atoms(Keyword.take(Function.info(fun), [:module, :env]), found)

  defp atoms(_other, found), do: found
end
