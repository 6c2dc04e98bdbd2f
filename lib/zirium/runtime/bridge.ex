defmodule Zirium.Runtime.Bridge do
  @moduledoc false
  # The messages between a process and native jobs: their answers, and their callbacks.

  alias Zirium.Runtime.{Failure, Kept, Nif, Packing}

  require Packing

  @typedoc "Gets a callback's key and arguments. Gives what native code decodes, or `failed/2`."
  @type handler :: (non_neg_integer(), term() -> term())
  @type caught :: {:exception, :error | :throw | :exit, term(), Exception.stacktrace()}

  @doc "Finishes a native call that failed, or that became a job."
  @spec settle({:error, tuple()} | {:job, reference()}) :: term()
  def settle({:error, detail}), do: raise(exception(detail))

  # This process may itself be the host of the job's callbacks.
  def settle({:job, ticket} = job) do
    receive do
      {^ticket, {:zirium_unsettled, error}} ->
        settle(error)

      {^ticket, {:zirium_packed, answer}} ->
        Packing.unpack(answer)

      {^ticket, Packing.packed() = answer} ->
        Packing.unpack(answer)

      {^ticket, answer} ->
        answer

      {:zirium_callback, host, context} ->
        serve(host, context)
        settle(job)
    end
  end

  @doc "Has the calling process answer for the host `id`."
  @spec register(pos_integer(), handler()) :: term()
  def register(id, handler), do: Process.put({__MODULE__, id}, handler)

  @spec unregister(pos_integer()) :: term()
  def unregister(id), do: Process.delete({__MODULE__, id})

  @doc "Whether the calling process is a host, and so may be in a callback."
  @spec serving?() :: boolean()
  def serving?, do: Enum.any?(Process.get_keys(), &match?({__MODULE__, _id}, &1))

  @doc "A handler's answer when it has none. The job gets `term` back, and `text` to report."
  @spec failed(term(), String.t()) :: {:zirium_failed, term(), String.t()}
  def failed(term, text), do: {:zirium_failed, term, text}

  @doc "The answer for a handler that raised, threw or exited."
  @spec caught(atom(), term(), Exception.stacktrace()) :: {:zirium_failed, caught(), String.t()}
  def caught(kind, reason, stacktrace) do
    reason = Exception.normalize(kind, reason, stacktrace)
    failed({:exception, kind, reason, stacktrace}, Exception.format_banner(kind, reason))
  end

  @doc "Answers the request that a doorbell announced, and those that follow it closely."
  @spec serve(pos_integer(), reference()) :: :ok
  def serve(id, context) do
    case Process.get({__MODULE__, id}) do
      nil -> :ok
      handler -> Kept.during(context, fn -> continue(:take, handler, id, context) end)
    end
  end

  defp continue(nil, _handler, _id, _context), do: :ok

  defp continue(again, handler, id, context) when again in [:take, :retry] do
    if again == :retry, do: Process.sleep(1)
    continue(Nif.take(context, id), handler, id, context)
  end

  defp continue({serial, key, arguments}, handler, id, context) do
    context
    |> reply(id, serial, handle(handler, key, arguments))
    |> continue(handler, id, context)
  end

  defp handle(_handler, _key, {:zirium_unsettled, {:error, detail}}), do: refused(detail)

  defp handle(handler, key, arguments) do
    handler.(key, Packing.unpack(arguments))
  catch
    kind, reason -> caught(kind, reason, __STACKTRACE__)
  end

  defp reply(context, id, serial, answer) do
    case Nif.reply(context, id, serial, answer) do
      :retry -> reply(context, id, serial, answer)
      {:zirium_unsettled, {:error, detail}} -> reply(context, id, serial, refused(detail))
      next -> next
    end
  end

  defp refused(detail), do: caught(:error, exception(detail), [])
  defp exception(detail), do: Failure.exception(Packing.unpack(detail))
end
