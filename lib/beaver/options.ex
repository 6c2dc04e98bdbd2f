defmodule Beaver.Options do
  @moduledoc false
  # Checks of keyword options, with errors that list the valid choices.

  @default_timeout 30_000

  @doc "Refuses unknown keys, and fills in `defaults`. `owner` names the function in the error."
  @spec validate!(term(), keyword(), String.t()) :: keyword()
  def validate!([], defaults, _owner), do: defaults

  def validate!(opts, defaults, owner) do
    if not Keyword.keyword?(opts) do
      raise ArgumentError, "#{owner} options must be a keyword list, got: #{inspect(opts)}"
    end

    case opts |> Keyword.keys() |> Enum.reject(&Keyword.has_key?(defaults, &1)) do
      [] ->
        Keyword.merge(defaults, opts)

      unknown ->
        raise ArgumentError,
              "unsupported #{owner} options: #{inspect(unknown)}; " <>
                "the valid ones are #{inspect(Keyword.keys(defaults))}"
    end
  end

  @doc "How long a callback may take unless an option says otherwise."
  @spec default_timeout() :: pos_integer()
  def default_timeout, do: @default_timeout

  @doc "Checks a `:timeout` option. `nil` passes, for the caller to fill in."
  @spec timeout!(term()) :: non_neg_integer() | nil
  def timeout!(timeout) when is_nil(timeout) or (is_integer(timeout) and timeout >= 0),
    do: timeout

  def timeout!(other) do
    raise ArgumentError, ":timeout must be a non-negative integer, got: #{inspect(other)}"
  end

  @doc "Checks a `:time_limit` option, and gives milliseconds or `nil`."
  @spec time_limit!(term()) :: non_neg_integer() | nil
  def time_limit!(none) when none in [nil, :infinity], do: nil
  def time_limit!(limit) when is_integer(limit) and limit >= 0, do: min(limit, 2 ** 40)

  def time_limit!(other) do
    raise ArgumentError, ":time_limit must be milliseconds or :infinity, got: #{inspect(other)}"
  end

  @doc "Checks options that may hold only `:dirty`, and gives that."
  @spec dirty!(term()) :: :cpu_bound | :io_bound | nil
  def dirty!(opts) do
    case validate!(opts, [dirty: nil], "invoke")[:dirty] do
      kind when kind in [nil, :cpu_bound, :io_bound] ->
        kind

      other ->
        raise ArgumentError, ":dirty must be nil, :cpu_bound or :io_bound, got: #{inspect(other)}"
    end
  end

  @doc "Checks a pattern's `:benefit`."
  @spec benefit!(term()) :: non_neg_integer()
  def benefit!(benefit) when benefit in 0..65_534, do: benefit

  def benefit!(other) do
    raise ArgumentError,
          ":benefit must be a non-negative integer below 65535, got: #{inspect(other)}"
  end

  @doc "Fetches an option that must be a boolean."
  @spec boolean!(keyword(), atom()) :: boolean()
  def boolean!(opts, key) do
    case Keyword.fetch!(opts, key) do
      value when is_boolean(value) -> value
      other -> raise ArgumentError, "#{inspect(key)} must be boolean, got: #{inspect(other)}"
    end
  end

  @doc "Takes out boolean options that Beaver has, and that have no effect here."
  @spec drop_flags!(term(), [atom()]) :: term()
  def drop_flags!(opts, flags) do
    if Keyword.keyword?(opts) do
      {given, rest} = Keyword.split(opts, flags)
      for {key, value} <- given, value != nil, do: boolean!(given, key)
      rest
    else
      opts
    end
  end

  @doc "A name that may be given as an atom or a string."
  @spec name!(term()) :: String.t()
  def name!(name) when is_binary(name), do: name
  def name!(name) when is_atom(name) and not is_nil(name), do: Atom.to_string(name)
  def name!(%{__struct__: Beaver.MLIR.StringRef, data: name}), do: name
  def name!(%{__struct__: Beaver.MLIR.Identifier, name: name}), do: name
  def name!(other), do: raise(ArgumentError, "expected a name, got: #{inspect(other)}")

  @doc "Anything that has a text, such as a name or a number."
  @spec text!(term()) :: binary()
  def text!(text) do
    if text != nil and String.Chars.impl_for(text),
      do: to_string(text),
      else: raise(ArgumentError, "expected a string, got: #{inspect(text)}")
  end

  @doc "The name as an atom if there is one. Names from IRDL are input, which makes no atoms."
  @spec existing_atom(String.t()) :: atom() | String.t()
  def existing_atom(name) do
    String.to_existing_atom(name)
  rescue
    ArgumentError -> name
  end
end
