types = ~w(Bool:i1 I8:i8 I16:i16 I32:i32 I64:i64 U8:ui8 U16:ui16 U32:ui32 U64:ui64 ISize:index
           USize:ui64 F32:f32 F64:f64)

for [name, type] <- Enum.map(types, &String.split(&1, ":")) do
  defmodule Module.concat(Beaver.Native, name) do
    @moduledoc "A boxed `#{type}`. See `Beaver.Native`."

    defstruct [:ref]
    @type t :: %__MODULE__{ref: :atomics.atomics_ref()}

    @doc "Boxes a value. Raises `ArgumentError` if `#{type}` cannot hold it."
    @spec make(Beaver.MLIR.Buffer.scalar()) :: t()
    def make(value), do: Beaver.Native.new(__MODULE__, value)

    @doc false
    @spec mlir_type() :: String.t()
    def mlir_type, do: unquote(type)
  end
end
