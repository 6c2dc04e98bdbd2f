defmodule Zirium.Runtime.Toolchain do
  @moduledoc false
  # Where the MLIR that the NIF was built against keeps its tools, headers and libraries.

  # Written by the Mix compiler in mix/compile_native.exs.
  @record Path.expand("../../../priv/native/toolchain", __DIR__)
  @external_resource @record
  @facts for line <- String.split(File.read!(@record), "\n", trim: true),
             into: %{},
             do: line |> String.split("=", parts: 2) |> List.to_tuple()

  @doc "MLIR's version, such as `\"22.1.8\"`."
  @spec version() :: String.t()
  def version, do: unquote(@facts["version"])

  @spec bin_dir() :: Path.t()
  def bin_dir, do: unquote(@facts["bin_dir"])

  @spec include_dir() :: Path.t()
  def include_dir, do: unquote(@facts["include_dir"])

  @spec lib_dir() :: Path.t()
  def lib_dir, do: unquote(@facts["lib_dir"])

  @doc "The C++ compiler whose code agrees with MLIR's about trait identities."
  @spec cxx() :: Path.t()
  def cxx, do: unquote(@facts["cxx"])

  @doc "The path of one of LLVM's programs, such as `\"mlir-opt\"` or `\"FileCheck\"`."
  @spec tool(String.t()) :: {:ok, Path.t()} | {:error, String.t()}
  def tool(name) do
    path = if name == "clang++", do: cxx(), else: Path.join(bin_dir(), name)

    if File.regular?(path),
      do: {:ok, path},
      else: {:error, "#{path} is missing; on Debian 12, install #{debian_package(name)}"}
  end

  @doc "Like `tool/1`, but raises."
  @spec tool!(String.t()) :: Path.t()
  def tool!(name) do
    case tool(name) do
      {:ok, path} -> path
      {:error, message} -> raise message
    end
  end

  defp debian_package("mlir-" <> _), do: "mlir-22-tools"
  defp debian_package("tblgen-" <> _), do: "mlir-22-tools"
  defp debian_package("clang" <> _), do: "clang-22"
  defp debian_package(name) when name in ~w(FileCheck count not split-file), do: "llvm-22-tools"
  defp debian_package(_name), do: "llvm-22"
end
