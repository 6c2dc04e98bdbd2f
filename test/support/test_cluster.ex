defmodule Zirium.TestCluster do
  @moduledoc false
  # Real nodes that listen on 127.0.0.1 alone. Each has a port in its name, so there is no epmd.

  @doc "Starts a node that ends with the calling process. Gives its controller and its name."
  def start(cookie) do
    {:ok, socket} = :gen_tcp.listen(0, ip: {127, 0, 0, 1})
    {:ok, port} = :inet.port(socket)
    :gen_tcp.close(socket)

    arguments =
      ~w(+S 2:2 +sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false -setcookie #{cookie}) ++
        ~w(-epmd_module #{__MODULE__} -kernel inet_dist_use_interface {127,0,0,1}) ++
        ~w(-kernel prevent_overlapping_partitions false -connect_all false)

    {:ok, peer, node} =
      :peer.start_link(%{
        name: ~c"zirium_#{port}",
        host: ~c"127.0.0.1",
        longnames: true,
        connection: :standard_io,
        exec: to_charlist(Path.join(:code.root_dir(), "bin/erl")),
        args: Enum.map(arguments, &to_charlist/1) ++ [~c"-pa" | :code.get_path()],
        wait_boot: 120_000,
        shutdown: :close
      })

    {:ok, _} = :peer.call(peer, :application, :ensure_all_started, [:zirium], 60_000)
    {peer, node}
  end

  def cookie, do: Base.encode16(:rand.bytes(24))

  # What the runtime asks of an epmd module. It runs before Elixir has started.

  def start_link, do: :ignore
  def register_node(_name, _port, _driver), do: {:ok, 1}
  def listen_port_please(name, _host), do: {:ok, port(name)}
  def port_please(name, _address), do: {:port, port(name), 6}
  def address_please(_name, _host, _family), do: {:ok, {127, 0, 0, 1}}
  def names(_host), do: {:error, :address}

  defp port(name) when is_atom(name), do: port(:erlang.atom_to_list(name))
  defp port(~c"zirium_" ++ digits), do: :erlang.list_to_integer(digits)
end
