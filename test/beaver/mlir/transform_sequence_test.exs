defmodule Beaver.MLIR.TransformSequenceTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{Transform, Type}

  @payload """
  func.func @f(%m: memref<4xi8>, %x: i8) {
    affine.for %i = 0 to 4 { affine.store %x, %m[%i] : memref<4xi8> }
    return
  }
  """

  @unroll """
  %loop = transform.structured.match ops{["affine.for"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.loop.unroll %loop {factor = 2} : !transform.any_op
  """

  setup do
    ctx = MLIR.Context.create()
    %{ctx: ctx, payload: parse(ctx, @payload)}
  end

  defp schedule(body) do
    """
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        #{body}
        transform.yield
      }
    }
    """
  end

  @tag :tmp_dir
  test "each form of schedule does what mlir-opt does", %{ctx: ctx, tmp_dir: dir} do
    File.write!("#{dir}/schedule.mlir", schedule(@unroll))

    library =
      "--transform-preload-library=transform-library-paths=#{Path.relative_to_cwd(dir)}/schedule.mlir"

    expected = mlir_opt(@payload, [library, "--transform-interpreter"])
    assert expected =~ "step 2"
    module = parse(ctx, schedule(@unroll))
    before = to_string(module)

    for form <- [
          schedule(@unroll),
          MLIR.Bytecode.write!(module),
          module,
          find(module, "transform.yield")
        ] do
      assert to_string(Transform.execute!(parse(ctx, @payload), form)) == expected
    end

    assert to_string(module) == before
  end

  test "a function may be the payload, and remarks come back", %{payload: payload} do
    function = find(payload, "func.func")
    remark = schedule(~s(transform.debug.emit_remark_at %root, "seen" : !transform.any_op))
    assert {:ok, result} = Transform.execute(function, remark)
    assert %{payload: ^function, diagnostics: [{:remark, "-:1:1", "seen", _notes}]} = result
    assert MLIR.Operation.name(function) == "func.func"
  end

  test "failures are told apart", %{payload: payload} do
    mismatch = ~s(transform.match.operation_name %root ["t.other"] : !transform.any_op)

    unknown =
      ~s{%f = transform.structured.match ops{["func.func"]\} in %root : (!transform.any_op) -> !transform.any_op
      %g = transform.apply_registered_pass "absent" to %f : (!transform.any_op) -> !transform.any_op}

    for {schedule, opts, kind, text} <- [
          {schedule(mismatch), [], :silenceable_failure, "wrong operation name"},
          {schedule(unknown), [], :definite_failure, "unknown pass"},
          {schedule(""), [sequence: "other"], :invalid_schedule,
           "no transform.named_sequence @other"},
          {schedule(""), [expensive_checks: 1], :invalid_schedule, "must be boolean"},
          {"nonsense", [], :invalid_schedule, "nonsense"}
        ] do
      assert {:error, %Transform.Error{kind: ^kind} = error} =
               Transform.apply_named_sequence(payload, schedule, opts)

      assert Exception.message(error) =~ text
    end
  end

  test "the dialect's types", %{ctx: ctx} do
    types = [
      Transform.any_value_type(),
      Transform.operation_type("a.b"),
      Transform.param_type(Type.i64())
    ]

    assert Enum.map(types, &MLIR.to_string(&1, ctx: ctx)) ==
             ["!transform.any_value", ~s(!transform.op<"a.b">), "!transform.param<i64>"]
  end
end
