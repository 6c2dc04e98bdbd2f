defmodule Zirium.Runtime.Toolchain do
  @moduledoc false
  # Where the MLIR that the NIF was built against keeps its tools, headers and libraries. The record
  # is read at run time, since a release may get an MLIR of its own after it is compiled.

  # Written by the Mix compiler in mix/compile_native.exs, and by `Zirium.Release.Libraries`.
  @external_resource record = Path.expand("../../../priv/native/toolchain", __DIR__)
  [version] = Regex.run(~r/^version=(.*)$/m, File.read!(record), capture: :all_but_first)

  @doc "MLIR's version, such as `\"22.1.8\"`."
  @spec version() :: String.t()
  def version, do: unquote(version)

  @spec bin_dir() :: Path.t()
  def bin_dir, do: folder("bin_dir")

  @spec include_dir() :: Path.t()
  def include_dir, do: folder("include_dir")

  @spec lib_dir() :: Path.t()
  def lib_dir, do: folder("lib_dir")

  @doc "Whether MLIR is a part of it that came with Zirium, without C++ headers and most tools."
  @spec bundled?() :: boolean()
  def bundled?, do: Path.type(fact("lib_dir")) == :relative

  @doc "The C++ compiler whose code agrees with MLIR's about trait identities."
  @spec cxx() :: Path.t()
  def cxx, do: fact("cxx")

  @doc "The flags with which that compiler finds MLIR's headers, and agrees about their layouts."
  @spec cxx_flags() :: [String.t()]
  def cxx_flags, do: String.split(fact("cxx_flags"), "\t", trim: true)

  @doc "The extension of this system's shared libraries."
  @spec library_extension() :: String.t()
  def library_extension, do: if(:os.type() == {:unix, :darwin}, do: ".dylib", else: ".so")

  @doc "The path of one of LLVM's programs, such as `\"mlir-opt\"` or `\"FileCheck\"`."
  @spec tool(String.t()) :: {:ok, Path.t()} | {:error, String.t()}
  def tool(name) do
    path = if name == "clang++", do: cxx(), else: Path.join(bin_dir(), name)

    cond do
      File.regular?(path) -> {:ok, path}
      bundled?() -> {:error, "#{name} is not in a bundle; build Zirium against an installed MLIR"}
      true -> {:error, "#{path} is missing; with apt, install #{debian_package(name)}"}
    end
  end

  @doc "Like `tool/1`, but raises."
  @spec tool!(String.t()) :: Path.t()
  def tool!(name) do
    case tool(name) do
      {:ok, path} -> path
      {:error, message} -> raise message
    end
  end

  defp folder(key), do: Path.expand(fact(key), native_dir())

  defp fact(key) do
    record = File.read!(Path.join(native_dir(), "toolchain"))
    [value] = Regex.run(~r/^#{key}=(.*)$/m, record, capture: :all_but_first)
    value
  end

  defp native_dir, do: Application.app_dir(:zirium, "priv/native")

  defp debian_package("mlir-" <> _), do: "mlir-22-tools"
  defp debian_package("tblgen-" <> _), do: "mlir-22-tools"
  defp debian_package("clang" <> _), do: "clang-22"
  defp debian_package(name) when name in ~w(FileCheck count not split-file), do: "llvm-22-tools"
  defp debian_package(_name), do: "llvm-22"
end
