defmodule Beaver.ENIFTest do
  use ExUnit.Case, async: true
  use Beaver

  import Zirium.IRHelpers

  alias Beaver.{Composer, ENIF}
  alias Beaver.MLIR.{Context, ExecutionEngine, Operation, Type}
  alias Beaver.MLIR.Dialect.{Func, Ptr}

  @source """
  !p = !ptr.ptr<#ptr.generic_space>
  !cell = memref<i64, #ptr.generic_space>

  func.func @same(%env: !p, %term: i64) -> i64 { return %term : i64 }
  func.func @plain(%n: i32) -> i32 { return %n : i32 }

  func.func @group(%env: !p, %a: i64, %b: i64) -> i64 {
    %list = call @enif_make_list9(%env, %a, %b, %b, %b, %b, %b, %b, %b, %a) : (!p, i64, i64, i64, i64, i64, i64, i64, i64, i64) -> i64
    %one = call @enif_make_tuple1(%env, %b) : (!p, i64) -> i64
    %pair = call @enif_make_tuple2(%env, %list, %one) : (!p, i64, i64) -> i64
    return %pair : i64
  }

  func.func @fail(%env: !p, %reason: i64) -> i64 {
    %mark = call @enif_raise_exception(%env, %reason) : (!p, i64) -> i64
    return %mark : i64
  }

  func.func @refuse(%env: !p) -> i64 {
    %mark = call @enif_make_badarg(%env) : (!p) -> i64
    return %mark : i64
  }

  func.func @echo(%env: !p, %message: i64) -> i64 {
    %cell = memref.alloca() : !cell
    %pid = ptr.to_ptr %cell : !cell -> !p
    %self = call @enif_self(%env, %pid) : (!p, !p) -> !p
    %null = ptr.constant #ptr.null : !p
    %sent = call @enif_send(%env, %self, %null, %message) : (!p, !p, !p, i64) -> i32
    %order = call @enif_compare_pids(%pid, %self) : (!p, !p) -> i32
    %term = call @enif_make_int(%env, %order) : (!p, i32) -> i64
    return %term : i64
  }

  func.func @twice(%env: !p, %term: i64) -> i64 {
    %cell = memref.alloca() : !cell
    %out = ptr.to_ptr %cell : !cell -> !p
    %ok = call @enif_get_uint64(%env, %term, %out) : (!p, i64, !p) -> i32
    %n = ptr.load %out : !p -> i64
    %sum = arith.addi %n, %n : i64
    %made = call @enif_make_uint64(%env, %sum) : (!p, i64) -> i64
    return %made : i64
  }

  func.func @offset(%env: !p) -> i64 {
    %null = ptr.constant #ptr.null : !p
    %base = ptr.constant #ptr.address<64> : !p
    %eight = arith.constant 8 : i64
    %next = ptr.ptr_add %base, %eight : !p, i64
    %distance = ptr.ptr_diff %next, %null : !p -> i64
    %made = call @enif_make_int64(%env, %distance) : (!p, i64) -> i64
    return %made : i64
  }

  func.func @copy(%env: !p, %term: i64) -> i64 {
    %from = call @inspect_binary_as_memref(%env, %term) : (!p, i64) -> memref<?xi8>
    %zero = arith.constant 0 : index
    %count = memref.dim %from, %zero : memref<?xi8>
    %size = arith.index_cast %count : index to i64
    %cell = memref.alloca() : !cell
    %out = ptr.to_ptr %cell : !cell -> !p
    %to = call @make_new_binary_as_memref(%env, %size, %out) : (!p, i64, !p) -> memref<?xi8>
    %spare = memref.alloc(%count) : memref<?xi8>
    memref.copy %from, %spare : memref<?xi8> to memref<?xi8>
    memref.copy %spare, %to : memref<?xi8> to memref<?xi8>
    memref.dealloc %spare : memref<?xi8>
    %made = memref.load %cell[] : !cell
    return %made : i64
  }
  """

  defp lowered do
    @source
    |> MLIR.Module.create!(ctx: Context.create(), verify: false)
    |> ENIF.declare_external_functions()
    |> Composer.nested("func.func", "llvm-request-c-wrappers")
    |> Composer.append("convert-to-llvm,reconcile-unrealized-casts")
    |> Composer.nested("llvm.func", ENIF.UseENIFAlloc)
    |> Composer.run!()
  end

  setup_all do
    module = lowered()
    %{lowered: module, engine: module |> ExecutionEngine.create!() |> ENIF.register_symbols()}
  end

  test "any term goes in and comes out", %{engine: engine} do
    for term <- [2 ** 80, make_ref(), %{a: [self()]}, &hd/1, {:zirium_unsettled, {:job, 1}}],
        dirty <- [nil, :cpu_bound, :io_bound] do
      assert ENIF.invoke(engine, "same", [term], dirty: dirty) == term
    end
  end

  test "the header's macros are functions", %{engine: engine} do
    assert ENIF.invoke(engine, :group, [0, :b]) == {[0, :b, :b, :b, :b, :b, :b, :b, 0], {:b}}
    assert ENIF.invoke(engine, "twice", [2 ** 62 + 1]) == 2 ** 63 + 2
  end

  test "the code runs as the caller, and a null pointer is lowered", %{engine: engine} do
    assert ENIF.invoke(engine, "echo", [{:hello, "there"}]) == 0
    assert_receive {:hello, "there"}
  end

  test "the other ops on generic pointers are lowered", %{engine: engine} do
    assert ENIF.invoke(engine, "offset", []) == 72
  end

  test "exceptions are raised, and the engine stays usable", %{engine: engine} do
    assert catch_error(ENIF.invoke(engine, "fail", [{:no, 1}])) == {:no, 1}
    assert_raise KeyError, fn -> ENIF.invoke(engine, "fail", [%KeyError{key: 1}]) end
    assert_raise ArgumentError, fn -> ENIF.invoke(engine, "refuse", []) end
    assert ENIF.invoke(engine, "same", [1]) == 1
  end

  test "binaries are memrefs, in memory from the VM", %{engine: engine, lowered: module} do
    for bytes <- ["", "abc", :binary.copy("long", 5000)],
        do: assert(ENIF.invoke(engine, "copy", [bytes]) == bytes)

    calls = Operation.descendants(MLIR.SymbolTable.lookup(module, "copy"), "llvm.call")
    callees = Enum.map(calls, &MLIR.Attribute.value(&1[:callee]))
    assert Enum.filter(callees, &(&1 =~ ~r/alloc|free/)) == ["enif_alloc", "enif_free"]
  end

  test "a wrong call is refused", %{engine: engine, lowered: module} do
    for {name, terms, opts, message} <- [
          {"sane", [1], [], ~r/no function "sane".*same/},
          {"same", [], [], ~r/takes 1 terms, got 0/},
          {"plain", [], [], ~r/not a public function of type \(env/},
          {"same", :terms, [], ~r/expected a list/},
          {"same", [1], [dirty: true], ~r/:dirty must be/}
        ] do
      assert_raise ArgumentError, message, fn -> ENIF.invoke(engine, name, terms, opts) end
    end

    small = parse(MLIR.context(module), "llvm.func @f() { llvm.return }")
    apart = ExecutionEngine.create!(small, isolated: true)
    assert_raise ArgumentError, ~r/isolated/, fn -> ENIF.invoke(apart, "f", []) end
    ExecutionEngine.destroy(apart)
    assert_raise MLIR.HandleError, fn -> ENIF.invoke(apart, "f", []) end
  end

  test "the printers write to standard error" do
    source = """
    func.func @show(%env: !ptr.ptr<#ptr.generic_space>, %term: i64) -> i64 {
      %n = arith.constant -1 : i32
      %x = arith.constant 0.5 : f64
      call @print_open() : () -> ()
      call @print_i32(%n) : (i32) -> ()
      call @print_comma() : () -> ()
      call @print_u32(%n) : (i32) -> ()
      call @print_comma() : () -> ()
      call @print_f64(%x) : (f64) -> ()
      call @print_close() : () -> ()
      call @print_newline() : () -> ()
      return %term : i64
    }
    """

    script = """
    #{inspect(source)}
    |> Beaver.MLIR.Module.create!(ctx: Beaver.MLIR.Context.create(), verify: false)
    |> Beaver.ENIF.declare_external_functions()
    |> Beaver.MLIR.ExecutionEngine.create!(lower: true)
    |> Beaver.ENIF.invoke("show", [nil])
    """

    command = ~s(elixir -pa "$0" -e "$1" 2>&1 >/dev/null)
    arguments = ["-c", command, Application.app_dir(:zirium, "ebin"), script]
    assert System.cmd("sh", arguments) == {"( -1, 4294967295, 0.5 )\n", 0}
  end

  test "the allocator's pass needs its declarations" do
    source = """
    llvm.func @free(!llvm.ptr)
    llvm.func @f(%p: !llvm.ptr) { llvm.call @free(%p) : (!llvm.ptr) -> ()  llvm.return }
    """

    composer = Composer.nested(parse(Context.create(), source), "llvm.func", ENIF.UseENIFAlloc)
    assert_raise ArgumentError, ~r/does not declare @enif_free/, fn -> Composer.run!(composer) end
  end

  @tag :tmp_dir
  test "the signatures are those that clang reads in the header", %{tmp_dir: dir} do
    header = ENIF.Header.path()

    names =
      for [_, name] <- Regex.scan(~r/_DECL\([^,]+,\s*(enif_\w+)/, File.read!(header)), do: name

    uses = Enum.map_join(names, ", ", &"(void *)#{&1}")
    File.write!("#{dir}/all.c", "#include <erl_nif.h>\nvoid *all[] = {#{uses}};")
    flags = ~w(-x c -S -emit-llvm -o - -I) ++ [Path.dirname(header), "#{dir}/all.c"]
    {llvm, 0} = System.cmd(Zirium.Runtime.Toolchain.cxx(), flags)

    ctx = Context.create()
    found = &List.flatten(Regex.scan(~r/\b(?:ptr|i32|i64|double)\b/, &1))
    spelling = %{"!ptr.ptr<#ptr.generic_space>" => "ptr", "f64" => "double"}
    spelt = &Enum.map(&1, fn type -> spelling["#{type}"] || "#{type}" end)
    declared = Regex.scan(~r/^declare (.*)@(enif_\w+)\((.*)\)/m, llvm)
    assert length(declared) > 150

    for [_, result, name, parameters] <- declared do
      {inputs, results} = ENIF.signature(ctx, name)
      assert {name, spelt.(inputs), spelt.(results)} == {name, found.(parameters), found.(result)}
    end

    assert ENIF.signature(ctx, :enif_absent) == nil
    assert Enum.map(ENIF.signatures(ctx), &elem(&1, 0)) == ENIF.functions()
  end

  test "a builder infers its result, or keeps the one given" do
    ctx = Context.create()

    module =
      mlir ctx: ctx do
        module do
          ENIF.declare_external_functions(ctx, Beaver.Env.block())

          Func.func f(function_type: Type.function(ENIF.Type.env(), [])) do
            region do
              block _(env >>> ENIF.Type.env()) do
                term = ENIF.make_ref(env) >>> :infer
                assert MLIR.equal?(MLIR.Value.type(term), ENIF.Type.term())
                assert {%Operation{}, %MLIR.Value{}} = ENIF.is_atom(env, term) >>> {:op, :infer}
                assert %Operation{} = ENIF.print_i64(term) >>> :infer
                Ptr.constant(value: Ptr.address(8)) >>> Ptr.type()
                ENIF.make_new_map(env) >>> ENIF.Type.term()
                Func.return() >>> []
              end
            end
          end
        end
      end

    assert module |> ENIF.declare_external_functions() |> MLIR.verify?()
    assert length(Operation.descendants(module, "func.func")) == length(ENIF.functions()) + 1
  end

  test "pointers have a memory space" do
    text = &MLIR.to_string(&1, ctx: Context.create())
    assert text.(Ptr.type(memory_space: {:llvm, 3})) == "!ptr.ptr<#llvm.address_space<3>>"
    assert text.(Ptr.null(memory_space: 1)) == "#ptr.null : !ptr.ptr<#llvm.address_space<1>>"

    assert text.(Ptr.address(16, type: Ptr.type())) ==
             "#ptr.address<16> : !ptr.ptr<#ptr.generic_space>"

    assert_raise ArgumentError, ~r/non-negative/, fn -> Ptr.address(-1) end
    assert_raise ArgumentError, fn -> text.(Ptr.type(memory_space: Type.i1())) end
  end
end
