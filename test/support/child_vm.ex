defmodule Zirium.ChildVM do
  @moduledoc false
  # Runs code in a VM of its own, so that a crash or a hang fails one test and no more.

  import ExUnit.Assertions

  @doc """
  Gives the output and the exit status of `code`.

    * `:config` - settings of the `:zirium` application. `:relay` is this VM's unless it is given
    * `:memory` - a cap on the VM's writable memory, stacks included, in MiB
    * `:seconds` - when the VM is killed (300)
  """
  def run(code, opts \\ []) do
    settings =
      Keyword.merge([relay: Application.get_env(:zirium, :relay, true)], opts[:config] || [])

    config = "Application.put_all_env(zirium: #{inspect(settings)})"
    cap = if opts[:memory], do: "ulimit -d #{opts[:memory] * 1024}; ", else: ""
    script = ~s(ulimit -c 0; #{cap}exec timeout -s KILL #{opts[:seconds] || 300} "$@")
    elixir = ["elixir", "--erl", "+sbwt none", "-pa", Application.app_dir(:zirium, "ebin")]

    System.cmd("sh", ["-c", script, "sh" | elixir] ++ ["-e", config, "-e", code],
      stderr_to_stdout: true,
      env: [{"ERL_CRASH_DUMP_SECONDS", "0"}]
    )
  end

  @doc "Applies a function of the test support code, and gives its result."
  def call(module, function, arguments \\ [], opts \\ []) do
    call = encode({module, function, arguments})

    {output, status} =
      run("#{inspect(__MODULE__)}.serve(#{inspect(call, printable_limit: :infinity)})", opts)

    case Regex.run(~r/^result: (\S+)$/m, output) do
      [_, result] when status == 0 ->
        decode(result)

      _ ->
        call = Exception.format_mfa(module, function, arguments)
        flunk("#{call} ended its VM with status #{status}:\n#{output}")
    end
  end

  @doc false
  def serve(call) do
    {module, function, arguments} = decode(call)
    IO.puts("\nresult: " <> encode(apply(module, function, arguments)))
  end

  defp encode(term), do: term |> :erlang.term_to_binary() |> Base.encode64()
  defp decode(text), do: text |> Base.decode64!() |> :erlang.binary_to_term()
end
