defmodule Zirium.Batch.Peer do
  @moduledoc false
  # A VM of its own for one worker. It talks over standard input and output, so it opens no
  # socket, needs no distribution, and halts when this VM goes.

  alias Zirium.Batch
  alias Zirium.Batch.{Job, Modules}
  alias Zirium.Runtime.Native

  @enforce_keys [:pid, :monitor]
  defstruct @enforce_keys

  @typedoc "`:monitor` fires in the process that started the VM, when the VM ends."
  @type t :: %__MODULE__{pid: pid(), monitor: reference()}

  @boot_timeout 120_000
  # What they hold, such as a node's name, is meant for this VM alone.
  @flag_variables ~w(ERL_FLAGS ERL_AFLAGS ERL_ZFLAGS)c
  @signals %{4 => "SIGILL", 5 => "SIGTRAP", 6 => "SIGABRT", 7 => "SIGBUS"}
           |> Map.merge(%{8 => "SIGFPE", 9 => "SIGKILL", 11 => "SIGSEGV"})

  @doc "Boots a VM with this one's code and settings. The caller must trap exits."
  @spec start(Job.t()) :: {:ok, t()} | {:error, String.t()}
  def start(job) do
    {:ok, pid, _node} = :peer.start_link(options())
    Process.group_leader(pid, spawn(fn -> relay(Process.monitor(pid)) end))
    {:links, links} = Process.info(pid, :links)
    prepare(%__MODULE__{pid: pid, monitor: Port.monitor(Enum.find(links, &is_port/1))}, job)
  catch
    kind, reason -> {:error, Exception.format_banner(kind, reason)}
  end

  @doc "Also says whether the VM is still `:sound`, or `:worn` by a crash that it contained."
  @spec run(t(), Job.item()) :: {:sound | :worn, Batch.outcome()}
  def run(peer, item), do: :peer.call(peer.pid, __MODULE__, :run_here, [item], :infinity)

  @doc "Runs in the isolated VM."
  @spec run_here(Job.item()) :: {:sound | :worn, Batch.outcome()}
  def run_here(item) do
    job = :persistent_term.get(__MODULE__)
    {_pid, monitor} = spawn_monitor(fn -> exit({:shutdown, {Job, Job.run(job, item)}}) end)

    receive do
      {:DOWN, ^monitor, _, _, {:shutdown, {Job, outcome}}} ->
        {if(Native.crash_census() == 0, do: :sound, else: :worn), outcome}

      {:DOWN, ^monitor, _, _, reason} ->
        exit(reason)
    end
  end

  @doc "How the VM ended, as the end of a sentence."
  @spec cause_of_death(t()) :: String.t()
  def cause_of_death(peer) do
    case :peer.get_state(peer.pid) do
      {:down, {:exit_status, status}} when is_map_key(@signals, status - 128) ->
        "was killed by #{@signals[status - 128]}"

      {:down, {:exit_status, status}} ->
        "exited with status #{status}"

      _other ->
        "died"
    end
  catch
    :exit, _gone -> "died"
  end

  @spec stop(t()) :: :ok
  def stop(peer) do
    Process.demonitor(peer.monitor, [:flush])
    :peer.stop(peer.pid)
  catch
    :exit, _gone -> :ok
  end

  defp prepare(peer, job) do
    call = &:peer.call(peer.pid, &1, &2, &3, @boot_timeout)
    call.(:code, :add_pathsa, [Enum.reverse(:code.get_path())])
    call.(:application, :set_env, [environment(), [persistent: true]])
    {:ok, _started} = call.(:application, :ensure_all_started, [:zirium])
    Modules.send(job, call)
    call.(:persistent_term, :put, [__MODULE__, job])
    {:ok, peer}
  catch
    kind, reason ->
      stop(peer)
      {:error, Exception.format_banner(kind, reason)}
  end

  # Passes the VM's output on. Elixir sets up its terminal as it starts, but this one is ours.
  defp relay(monitor) do
    receive do
      {:io_request, from, tag, {:setopts, _options}} ->
        send(from, {:io_reply, tag, :ok})
        relay(monitor)

      {:io_request, from, tag, request} ->
        send(Process.group_leader(), {:io_request, from, tag, request})
        relay(monitor)

      {:DOWN, ^monitor, _, _, _} ->
        :ok
    end
  end

  # Callbacks may read their application's settings. Those of the runtime belong to this VM alone.
  defp environment do
    for {app, _, _} <- Application.loaded_applications(),
        app not in [:kernel, :stdlib, :sasl, :elixir, :logger],
        do: {app, Application.get_all_env(app)}
  end

  defp options do
    {:ok, [[bin_dir]]} = :init.get_argument(:bindir)

    %{
      connection: :standard_io,
      exec: to_charlist(Path.join(bin_dir, "erl")),
      # One item runs at a time, and idle schedulers that spin would slow its neighbours.
      args:
        Enum.map(~w(+S 2:2 +sbwt none +sbwtdcpu none +sbwtdio none +Bi) ++ boot(), &~c"#{&1}"),
      env: [{~c"ERL_CRASH_DUMP_SECONDS", ~c"0"} | Enum.map(@flag_variables, &{&1, false})],
      wait_boot: @boot_timeout,
      peer_down: :continue,
      shutdown: :close
    }
  end

  # A release has no default boot script, but one that starts nothing lies beside its own.
  defp boot do
    with {:ok, [[script] | _]} <- :init.get_argument(:boot),
         clean = Path.join(Path.dirname(script), "start_clean"),
         true <- File.exists?(clean <> ".boot") do
      variables = with {:ok, pairs} <- :init.get_argument(:boot_var), do: pairs, else: (_ -> [])
      ["-boot", clean | Enum.flat_map(variables, &["-boot_var" | &1])]
    else
      _not_a_release -> []
    end
  end
end
