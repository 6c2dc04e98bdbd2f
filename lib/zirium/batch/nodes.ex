defmodule Zirium.Batch.Nodes do
  @moduledoc false
  # Makes the nodes of a batch ready for its job.

  require Logger

  alias Zirium.Batch.{Job, Modules}

  @timeout 60_000

  @doc """
  A node's name for each item that may run on it at once, the nodes taking turns.

  A node that cannot work is left out with a warning. Raises if none can.
  """
  @spec slots!(Job.t(), map()) :: [node()]
  def slots!(job, settings) do
    prepared =
      settings.nodes
      |> Task.async_stream(&{&1, prepare(&1, job)},
        max_concurrency: length(settings.nodes),
        timeout: :infinity
      )
      |> Enum.map(fn {:ok, answer} -> answer end)

    problems = for {node, {:error, problem}} <- prepared, do: "#{node} #{problem}"

    slots =
      for {node, {:ok, schedulers}} <- prepared,
          turn <- 1..(settings.max_concurrency || schedulers),
          do: {turn, node}

    if slots == [], do: raise("no node can run the batch: #{Enum.join(problems, "; ")}")
    for problem <- problems, do: Logger.warning("the batch goes on without a node: #{problem}")
    slots |> List.keysort(0) |> Enum.map(&elem(&1, 1))
  end

  defp prepare(node, _job) when node == node(), do: {:ok, System.schedulers_online()}

  defp prepare(node, job) do
    call = &:erpc.call(node, &1, &2, &3, @timeout)
    version = Application.spec(:zirium, :vsn)

    with {:ok, _started} <- call.(:application, :ensure_all_started, [:zirium]),
         {:ok, ^version} <- call.(:application, :get_key, [:zirium, :vsn]),
         {:module, _nif} <- call.(:code, :ensure_loaded, [Zirium.Runtime.Nif]) do
      Modules.send(job, call)
      {:ok, call.(:erlang, :system_info, [:schedulers_online])}
    else
      {:ok, other} -> {:error, "has Zirium #{other}, and this node has #{version}"}
      {:error, reason} -> {:error, "cannot load Zirium: #{inspect(reason)}"}
    end
  catch
    :error, {:erpc, :noconnection} ->
      {:error, if(Node.alive?(), do: "cannot be reached", else: "needs this node to have a name")}

    kind, reason ->
      {:error, "failed: #{Exception.format_banner(kind, reason)}"}
  end
end
