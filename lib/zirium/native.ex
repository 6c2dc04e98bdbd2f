defmodule Zirium.Native do
  @moduledoc false
  # Calls a native function by the name that `natives!` registered.

  alias Beaver.MLIR.{Diagnostic, HandleError}
  alias Zirium.{Host, Nif}

  @doc """
  Runs the function here if it is quick and its context is free, and on a worker otherwise.

  The context is that of the first argument that is a handle, or a list that starts with one.
  """
  @spec call(atom(), tuple()) :: term()
  def call(name, args) do
    case Nif.call(name, args) do
      :zirium_defer -> run_job(name, args)
      {:zirium_error, detail} -> raise exception(detail)
      result -> result
    end
  end

  @doc "The exception for an error that native code reported."
  @spec exception(tuple()) :: Exception.t()
  def exception({:handle, reason, expected, handle}) do
    %HandleError{reason: reason, expected: expected, handle: handle}
  end

  def exception({:crashed, cause}) do
    %HandleError{reason: :crashed, expected: Beaver.MLIR.Context, cause: cause}
  end

  def exception({:argument, expected, term}) do
    %ArgumentError{message: "expected #{expected}, got: #{inspect(term)}"}
  end

  def exception({:refused, summary, diagnostics}) do
    %ArgumentError{message: Diagnostic.format(diagnostics, summary)}
  end

  def exception({:internal, text}) do
    %RuntimeError{message: "a fault in Zirium: #{text}"}
  end

  defp run_job(name, args) do
    answer = with {:ok, ticket} <- Nif.submit(name, args), do: await(ticket)

    case answer do
      {:zirium_error, detail} -> raise exception(detail)
      result -> result
    end
  end

  # This process may itself be the host of the job's callbacks.
  defp await(ticket) do
    receive do
      {^ticket, answer} ->
        answer

      {:zirium_callback, host, context} ->
        Host.serve(host, context)
        await(ticket)
    end
  end
end
