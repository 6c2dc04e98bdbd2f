defmodule Beaver.ENIF.Header do
  @moduledoc false
  # The prototypes of the VM's functions, read from the header of the OTP that compiles this.

  @type c_type :: :pointer | :i32 | :i64 | :f32 | :f64 | :bytes
  @type prototype :: {name :: atom(), arguments :: [c_type()], results :: [c_type()]}

  @pointers ~w(ErlNifTid va_list)
  @words ~w(ERL_NIF_TERM size_t long ErlNifSInt64 ErlNifUInt64 ErlNifTime)

  @name "erl_nif_api_funcs.h"

  @doc "OTP's own, or else a bundle's copy, since some systems package OTP's headers apart."
  @spec path() :: Path.t()
  def path do
    own = Path.join([:code.root_dir(), "erts-#{:erlang.system_info(:version)}", "include", @name])
    bundled = Path.expand("../../../priv/native/#{@name}", __DIR__)
    Enum.find([own, bundled], own, &File.exists?/1)
  end

  @doc "Raises if there are none, as when the header was missing."
  @spec found!([prototype()]) :: [prototype()]
  def found!([]),
    do: raise("#{@name} was missing when Zirium was compiled; on Debian it is in erlang-dev")

  def found!(prototypes), do: prototypes

  @doc "The functions that the header declares, then those that are macros, and then our own."
  @spec prototypes(String.t()) :: [prototype()]
  def prototypes(header) do
    # The parameters end at the parenthesis that closes them, past those of function pointers.
    declaration = ~r/^ERL_NIF_API_FUNC_DECL\(([^,]+),\s*(enif_\w+)\s*,\s*(\((?:[^()]|(?3))*\))/m

    declared =
      for [_all, result, name, parameters] <- Regex.scan(declaration, header) do
        flat = parameters |> String.slice(1..-2//1) |> String.replace(~r/\([^()]*\)/, "*")
        {String.to_atom(name), Enum.flat_map(String.split(flat, ","), &types/1), types(result)}
      end

    Enum.uniq_by(declared ++ macros() ++ extras(), &elem(&1, 0))
  end

  defp types(declaration) do
    words = String.split(declaration)

    cond do
      String.contains?(declaration, ["*", "["]) or Enum.any?(words, &(&1 in @pointers)) ->
        [:pointer]

      words in [["void"], ["..."]] ->
        []

      Enum.any?(words, &(&1 in @words)) ->
        [:i64]

      "double" in words ->
        [:f64]

      # An `int`, an enum, or another name for one of those.
      true ->
        [:i32]
    end
  end

  defp macros do
    makers =
      for kind <- ~w(tuple list),
          count <- 1..9,
          do: {:"enif_make_#{kind}#{count}", [:pointer | List.duplicate(:i64, count)], [:i64]}

    [{:enif_compare_pids, [:pointer, :pointer], [:i32]} | makers]
  end

  defp extras do
    numbers = [i32: :i32, u32: :i32, i64: :i64, u64: :i64, f32: :f32, f64: :f64]

    [
      {:inspect_binary_as_memref, [:pointer, :i64], [:bytes]},
      {:make_new_binary_as_memref, [:pointer, :i64, :pointer], [:bytes]}
    ] ++
      for({name, type} <- numbers, do: {:"print_#{name}", [type], []}) ++
      for(mark <- ~w(open close comma newline), do: {:"print_#{mark}", [], []})
  end
end
