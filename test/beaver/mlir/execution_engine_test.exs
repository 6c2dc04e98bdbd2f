defmodule Beaver.MLIR.ExecutionEngineTest do
  use ExUnit.Case, async: true

  alias Beaver.{Composer, MLIR, Native}
  alias Beaver.MLIR.{Buffer, ExecutionEngine, HandleError}
  alias Zirium.Runtime.Toolchain

  @scalars """
  func.func @scale(%n: i32, %x: f64) -> f64 {
    %f = arith.sitofp %n : i32 to f64
    %r = arith.divf %x, %f : f64
    return %r : f64
  }
  func.func @mixed(%a: i1, %b: i128, %c: i8, %d: f16, %e: i17, %f: bf16, %g: f32, %h: index)
      -> (i1, i128, i8, f16, i17, bf16, f32, index) {
    return %a, %b, %c, %d, %e, %f, %g, %h : i1, i128, i8, f16, i17, bf16, f32, index
  }
  func.func @unsigned(%a: ui8) -> ui8 { return %a : ui8 }
  func.func @nothing() { return }
  """

  @memrefs """
  memref.global constant @primes : memref<3xi16> = dense<[2, 3, 5]>
  func.func @table() -> memref<3xi16> {
    %t = memref.get_global @primes : memref<3xi16>
    return %t : memref<3xi16>
  }
  func.func @product(%a: memref<?x3xf32>, %b: memref<3x2xf32>) -> (memref<?x2xf32>, index, memref<?x2xf32>) {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0.0 : f32
    %rows = memref.dim %a, %c0 : memref<?x3xf32>
    %out = memref.alloc(%rows) {alignment = 64} : memref<?x2xf32>
    linalg.fill ins(%zero : f32) outs(%out : memref<?x2xf32>)
    linalg.matmul ins(%a, %b : memref<?x3xf32>, memref<3x2xf32>) outs(%out : memref<?x2xf32>)
    return %out, %rows, %out : memref<?x2xf32>, index, memref<?x2xf32>
  }
  func.func @flip(%a: memref<?x?xi64>) -> memref<?x?xi64, strided<[1, ?]>> {
    %t = memref.transpose %a (i, j) -> (j, i) : memref<?x?xi64> to memref<?x?xi64, strided<[1, ?]>>
    return %t : memref<?x?xi64, strided<[1, ?]>>
  }
  func.func @store(%x: f32, %cell: memref<f32>) {
    memref.store %x, %cell[] : memref<f32>
    return
  }
  func.func @gapped(%a: memref<2xi8, strided<[2]>>) { return }
  """

  defp parse(source), do: MLIR.Module.create!(source, ctx: MLIR.Context.create())

  defp engine(source, opts \\ []),
    do: ExecutionEngine.create!(parse(source), [lower: true] ++ opts)

  defp lower(module) do
    module |> Composer.append("convert-to-llvm,reconcile-unrealized-casts") |> Composer.run!()
  end

  defp error(engine, name, arguments) do
    assert {:error, text} = ExecutionEngine.call(engine, name, arguments)
    text
  end

  setup_all do
    %{scalars: engine(@scalars), memrefs: engine(@memrefs)}
  end

  describe "scalars" do
    test "convert both ways, at every level of optimization" do
      values = [true, -(2 ** 100), -7, 1.5, -65_536, -2.0, :infinity, 2 ** 40]

      for level <- 0..3 do
        engine = ExecutionEngine.create!(lower(parse(@scalars)), opt_level: level)
        assert ExecutionEngine.call(engine, "scale", [-4, 10]) == {:ok, -2.5}
        assert ExecutionEngine.call(engine, "scale", [0, 0.0]) == {:ok, :nan}
        assert ExecutionEngine.call(engine, "mixed", values) == {:ok, values}
        assert ExecutionEngine.call(engine, :nothing) == {:ok, nil}
      end
    end

    test "keep their signedness from before lowering", %{scalars: engine} do
      assert ExecutionEngine.call!(engine, "unsigned", [200]) == 200
      assert error(engine, "unsigned", [-1]) =~ "-1 does not fit in ui8"
    end

    test "are checked for name, count and type", %{scalars: engine} do
      assert error(engine, "scal", []) =~ ~s(no function "scal". Did you mean "scale"?)
      assert error(engine, "scale", [1]) =~ "takes 2 arguments (i32, f64), got: [1]"

      assert error(engine, "scale", [1.0, 1.0]) ==
               ~s(argument 1 of "scale": 1.0 does not fit in i32)

      assert error(engine, "scale", [2 ** 32, 1.0]) =~ "does not fit in i32"
      assert error(engine, "scale", [1, "x"]) =~ "argument 2"
      assert_raise ArgumentError, fn -> ExecutionEngine.call!(engine, "scale", :none) end
    end

    test "may be boxed", %{scalars: engine} do
      result = Native.F64.make(0)
      arguments = [Native.I32.make(2), Native.F64.make(5.0)]
      assert ExecutionEngine.invoke!(engine, "scale", arguments, result) == result
      assert Native.to_term(result) == 2.5
      assert ExecutionEngine.invoke!(engine, "nothing") == :ok

      assert_raise RuntimeError, ~r/results of "scale" are \(f64\), got boxes for \(i64\)/, fn ->
        ExecutionEngine.invoke!(engine, "scale", arguments, Native.I64.make(0))
      end

      assert_raise RuntimeError, ~r/no function/, fn -> ExecutionEngine.invoke!(engine, "x") end
    end
  end

  describe "memrefs" do
    test "are taken and returned among other results", %{memrefs: engine} do
      a = Buffer.new([[1, 2, 3], [4, 5, 6]], :f32)
      b = Buffer.new([[1, 0], [0, 1], [2, 2]], :f32)
      product = Buffer.new([[7, 8], [16, 17]], :f32)
      assert ExecutionEngine.call(engine, "product", [a, b]) == {:ok, [product, 2, product]}

      assert [%Buffer{shape: [0, 2], data: ""}, 0, _] =
               ExecutionEngine.call!(engine, "product", [Buffer.zeros([0, 3], :f32), b])
    end

    test "may be globals, or views of an argument", %{memrefs: engine} do
      assert engine |> ExecutionEngine.call!("table") |> Buffer.to_list() == [2, 3, 5]
      flipped = ExecutionEngine.call!(engine, "flip", [Buffer.new([[1, 2, 3], [4, 5, 6]], :i64)])
      assert Buffer.to_list(flipped) == [[1, 4], [2, 5], [3, 6]]
    end

    test "are copies, read back on request", %{memrefs: engine} do
      cell = Buffer.new(1.0, :f32)
      assert ExecutionEngine.call(engine, "store", [9, cell]) == {:ok, nil}
      assert Buffer.to_list(cell) == 1.0

      assert ExecutionEngine.call(engine, "store", [9, {:inout, cell}]) ==
               {:ok, Buffer.new(9, :f32)}
    end

    test "are checked for type, shape, size and layout", %{memrefs: engine} do
      good = Buffer.zeros([3, 2], :f32)
      assert error(engine, "product", [good, good]) =~ "argument 1 is a memref<?x3xf32>"
      assert error(engine, "flip", [good]) =~ "expected a memref<?x?xi64>, got a buffer of f32"
      assert error(engine, "flip", [[[1]]]) =~ "expected a Beaver.MLIR.Buffer"
      assert error(engine, "flip", [%Buffer{data: "", shape: [9, 9], type: "i64"}]) =~ "0 bytes"
      assert error(engine, "gapped", [Buffer.zeros([2], :i8)]) =~ "strided<[2]>"
    end

    test "need their signatures once the module is lowered" do
      module =
        parse("func.func @same(%a: memref<?xi8>) -> memref<?xi8> { return %a : memref<?xi8> }")

      signatures = ExecutionEngine.signatures(module)
      create = &ExecutionEngine.create!(lower(module), signatures: &1)
      buffer = Buffer.new([1, 2], :i8)

      assert ExecutionEngine.call(create.(signatures), "same", [buffer]) == {:ok, buffer}
      assert error(create.(%{}), "same", [buffer]) =~ ":signatures"
      assert error(create.(same: "(memref<?xi8>) -> i8"), "same", [buffer]) =~ "lowers to"
    end
  end

  describe "creation" do
    test "says why it fails" do
      calls =
        "llvm.func @absent()\n llvm.func @f() { llvm.call @absent() : () -> ()\n llvm.return }"

      for {source, opts, message} <- [
            {@scalars, [], ~r/lowered to the llvm dialect.*func.func/s},
            {calls, [], ~r/nothing defines: absent/},
            {"llvm.func @f() { llvm.return }\n llvm.func @_mlir_f()", [], ~r/needs the name/},
            {"", [shared_lib_paths: ["missing.so"]], ~r/cannot load .*missing.so/},
            {"", [opt_level: 4], ~r/0, 1, 2 or 3/},
            {"", [level: 1], ~r/unsupported ExecutionEngine options/}
          ] do
        assert_raise ArgumentError, message, fn ->
          ExecutionEngine.create!(parse(source), opts)
        end
      end
    end

    test "lowers each dialect that it says it does" do
      source = """
      func.func @all(%x: f64, %data: memref<8xf64>) -> (f64, f64, f64, index) {
        %tanh = math.tanh %x : f64
        %z = complex.create %x, %x : complex<f64>
        %square = complex.mul %z, %z : complex<f64>
        %im = complex.im %square : complex<f64>
        %sum = affine.for %i = 0 to 8 step 4 iter_args(%acc = %x) -> f64 {
          %part = vector.transfer_read %data[%i], %x : memref<8xf64>, vector<4xf64>
          %next = vector.reduction <add>, %part, %acc : vector<4xf64> into f64
          affine.yield %next : f64
        }
        %seven = index.constant 7
        %two = arith.constant 2 : index
        %four = arith.ceildivsi %seven, %two : index
        return %tanh, %im, %sum, %four : f64, f64, f64, index
      }
      """

      data = Buffer.new(Enum.to_list(1..8), :f64)
      assert [tanh, 0.5, 36.5, 4] = ExecutionEngine.call!(engine(source), "all", [0.5, data])
      assert_in_delta tanh, :math.tanh(0.5), 1.0e-12
    end

    test "takes a switch with only a default, which crashes mlir-translate" do
      source = """
      func.func @f(%i: i32, %x: i32) -> i32 {
        cf.switch %i : i32, [default: ^out(%x : i32)]
      ^out(%y: i32):
        return %y : i32
      }
      """

      module = MLIR.Module.create!(source, ctx: MLIR.Context.create())

      assert ExecutionEngine.call(ExecutionEngine.create!(module, lower: true), "f", [1, 2]) ==
               {:ok, 2}

      assert ExecutionEngine.to_llvm_ir(module, lower: true) =~ "br label"
    end

    test "runs global constructors, and links shared libraries" do
      source = """
      llvm.mlir.global internal @seed(0 : i64) : i64
      llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]
      llvm.func @rtclock() -> f64
      llvm.func internal @start() {
        %at = llvm.mlir.addressof @seed : !llvm.ptr
        %n = llvm.mlir.constant(7 : i64) : i64
        llvm.store %n, %at : i64, !llvm.ptr
        llvm.return
      }
      func.func @read() -> (i64, f64) {
        %at = llvm.mlir.addressof @seed : !llvm.ptr
        %n = llvm.load %at : !llvm.ptr -> i64
        %now = llvm.call @rtclock() : () -> f64
        return %n, %now : i64, f64
      }
      """

      engine =
        engine(source, shared_lib_paths: ["#{Toolchain.lib_dir()}/libmlir_c_runner_utils.so"])

      assert [7, now] = ExecutionEngine.call!(engine, "read")
      assert now > 0
      assert error(engine, "start", []) =~ "internal"
    end

    test "leaves the module alone, and outlives its context" do
      module = parse(@scalars)
      before = MLIR.to_string(module)
      engine = ExecutionEngine.create!(module, lower: true)
      assert MLIR.to_string(module) == before
      MLIR.Context.destroy(MLIR.context(module))

      halves = Task.async_stream(1..20, &ExecutionEngine.call!(engine, "scale", [2, &1]))
      assert Enum.map(halves, &elem(&1, 1)) == Enum.map(1..20, &(&1 / 2))
      assert {ExecutionEngine.destroy(engine), ExecutionEngine.destroy(engine)} == {:ok, :ok}
      assert_raise HandleError, ~r/stale/, fn -> ExecutionEngine.call(engine, "nothing") end
      assert_raise HandleError, ~r/expected a/, fn -> ExecutionEngine.call(:engine, "nothing") end
    end
  end

  test "the VM halts with its own status while workers compile" do
    script = """
    module = Beaver.MLIR.Module.create!(#{inspect(@memrefs)}, ctx: Beaver.MLIR.Context.create())
    compile = fn -> Beaver.MLIR.ExecutionEngine.create!(module, lower: true) end
    compile.()
    for _ <- 1..4, do: spawn(fn -> compile |> Stream.repeatedly() |> Stream.run() end)
    compile.()
    System.halt(7)
    """

    arguments = ["-pa", Application.app_dir(:zirium, "ebin"), "-e", script]
    assert System.cmd("elixir", arguments, stderr_to_stdout: true) == {"", 7}
  end

  describe "export" do
    @describetag :tmp_dir

    test "to LLVM IR gives what mlir-translate does", %{tmp_dir: dir} do
      module = lower(parse(@scalars))
      File.write!("#{dir}/in.mlir", MLIR.to_string(module))
      translate = Toolchain.tool!("mlir-translate")
      assert {expected, 0} = System.cmd(translate, ["--mlir-to-llvmir", "#{dir}/in.mlir"])
      assert ExecutionEngine.to_llvm_ir(module) == expected
      assert ExecutionEngine.to_llvm_ir(module, opt_level: 2) =~ "memory(none)"

      assert_raise ArgumentError, ~r/func.func/, fn ->
        ExecutionEngine.to_llvm_ir(parse(@scalars))
      end
    end

    test "to an object file links into a program", %{tmp_dir: dir} do
      File.write!("#{dir}/scale.o", ExecutionEngine.to_object(parse(@scalars), lower: true))

      File.write!("#{dir}/main.cpp", """
      extern "C" double scale(int, double);
      int main() { return scale(2, 84.0); }
      """)

      assert {_, 0} = System.cmd(Toolchain.cxx(), ~w(main.cpp scale.o -o main), cd: dir)
      assert {_, 42} = System.cmd("#{dir}/main", [])
    end
  end

  test "bf16 arithmetic rounds to the nearest, with no library" do
    source = """
    func.func @narrow(%a: f32, %b: f64, %c: bf16) -> (bf16, bf16, bf16) {
      %0 = arith.truncf %a : f32 to bf16
      %1 = arith.truncf %b : f64 to bf16
      %2 = arith.mulf %c, %c : bf16
      return %0, %1, %2 : bf16, bf16, bf16
    }
    """

    module = MLIR.Module.create!(source, ctx: MLIR.Context.create())
    engine = ExecutionEngine.create!(module, lower: true)
    arguments = [1.01, 1 + 2 ** -8 + 2 ** -40, 1.0625]
    assert ExecutionEngine.call!(engine, "narrow", arguments) == [1.0078125, 1.0078125, 1.125]
  end
end
