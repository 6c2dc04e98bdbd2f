defmodule Zirium.Runtime.Sealed do
  @moduledoc false
  # A function that a context keeps, and that does not keep the context in turn.
  #
  # A context holds its callbacks' processes, so a handle in a closure there would form a cycle that
  # no collector sees. Sealing puts inert references in place of the context's anchors, and has the
  # context itself keep the IR that they held. A host opens the function for as long as it is busy.

  alias Zirium.Runtime.Native

  @typedoc "The function, and what each inert reference in it stands for."
  @opaque t :: {term(), [{reference(), Native.pin()}]}

  @spec seal(term(), Native.ctx()) :: t()
  def seal(function, ctx) do
    references = function |> references([]) |> Enum.uniq()
    pins = if references == [], do: [], else: Native.anchors_pin(ctx, references)
    swaps = for {anchor, pin} <- Enum.zip(references, pins), pin, do: {anchor, make_ref(), pin}

    {swap(function, for({anchor, inert, _pin} <- swaps, do: {anchor, inert})),
     for({_anchor, inert, pin} <- swaps, do: {inert, pin})}
  end

  @doc "The function as it was. `handle` is any of the context's."
  @spec open(t(), struct()) :: term()
  def open({function, []}, _handle), do: function

  def open({_function, [{key, _pin} | _]} = sealed, handle) do
    opened = Process.get(__MODULE__, %{})

    with nil <- opened[key] do
      function = open_once(sealed, handle)
      Process.put(__MODULE__, Map.put(opened, key, function))
      function
    end
  end

  @doc "The same, for a process that is no host, and so must not keep it."
  @spec open_once(t(), struct()) :: term()
  def open_once({function, []}, _handle), do: function

  def open_once({function, pins}, handle) do
    {inert, pins} = Enum.unzip(pins)
    swap(function, Enum.zip(inert, Native.anchors_revive(handle, pins)))
  end

  @doc "Lets go of what this process has opened."
  @spec close_all() :: term()
  def close_all, do: Process.delete(__MODULE__)

  defp references(term, found) when is_reference(term), do: [term | found]
  defp references([head | tail], found), do: references(tail, references(head, found))
  defp references(term, found) when is_tuple(term), do: references(Tuple.to_list(term), found)
  defp references(term, found) when is_map(term), do: references(Map.to_list(term), found)

  defp references(term, found) when is_function(term),
    do: references(elem(Function.info(term, :env), 1), found)

  defp references(_term, found), do: found

  defp swap(function, []), do: function

  # A closure can be rebuilt only from its external form, in which all references have one size.
  defp swap(function, pairs) do
    swaps = Map.new(pairs, fn {from, to} -> {external(from), external(to)} end)
    text = :erlang.term_to_binary(function)
    swapped = text |> String.replace(Map.keys(swaps), &swaps[&1]) |> :erlang.binary_to_term()
    # A resource is read back only if it is still alive, so these must outlast the reading.
    hd(Function.identity([swapped, function, pairs]))
  end

  defp external(reference) do
    <<_version, bytes::binary>> = :erlang.term_to_binary(reference)
    bytes
  end
end
