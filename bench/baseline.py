"""The benchmarks' work in Python.

    baseline.py xdsl FUNCTIONS LENGTH
    baseline.py bindings|parse|lower INPUT OPS
    baseline.py xla-compile|xla-run FOLDER REPEATS

Prints the seconds of each repeat.
"""

import sys
import time
from collections import Counter


def run_xdsl(functions: int, length: int) -> None:
    from xdsl.dialects import arith, func
    from xdsl.dialects.builtin import IntegerAttr, ModuleOp, i32
    from xdsl.irdl import IRDLOperation, irdl_op_definition, operand_def, result_def
    from xdsl.pattern_rewriter import (
        PatternRewriter,
        PatternRewriteWalker,
        RewritePattern,
        op_type_rewrite_pattern,
    )

    @irdl_op_definition
    class Next(IRDLOperation):
        name = "tally.next"
        count = operand_def(i32)
        successor = result_def(i32)

    class AddOne(RewritePattern):
        @op_type_rewrite_pattern
        def match_and_rewrite(self, op: Next, rewriter: PatternRewriter) -> None:
            one = arith.ConstantOp(IntegerAttr(1, i32))
            rewriter.replace(op, [one, arith.AddiOp(op.count, one)])

    def chain(index: int) -> func.FuncOp:
        function = func.FuncOp(f"f{index}", ([i32], [i32]))
        block, value = function.body.block, function.args[0]
        for _ in range(length):
            op = Next(operands=[value], result_types=[i32])
            block.add_op(op)
            value = op.successor
        block.add_op(func.ReturnOp(value))
        return function

    module = ModuleOp([chain(index) for index in range(functions)])
    start = time.perf_counter()
    PatternRewriteWalker(AddOne(), apply_recursively=False).rewrite_module(module)
    module.verify()
    print(time.perf_counter() - start)

    names = Counter(op.name for op in module.walk())
    assert names["arith.addi"] == functions * length and "tally.next" not in names


def run_bindings(path: str, additions: int) -> None:
    from jax._src.interpreters.mlir import make_ir_context
    from jaxlib.mlir import ir
    from jaxlib.mlir.dialects import arith

    with make_ir_context() as context, open(path, encoding="utf-8") as file:
        context.allow_unregistered_dialects = True
        module = ir.Module.parse(file.read())
        start = time.perf_counter()
        for function in module.body:
            for op in list(function.entry_block):
                if op.name == "tally.next":
                    with ir.InsertionPoint(op), op.location:
                        count = op.operands[0]
                        one = arith.constant(count.type, ir.IntegerAttr.get(count.type, 1))
                        op.result.replace_all_uses_with(arith.addi(count, one))
                    op.erase()
        module.operation.verify()
        print(time.perf_counter() - start)
        assert str(module).count("arith.addi") == additions


def run_xla(folder: str, repeats: int, compiling: bool) -> None:
    sys.path.insert(0, folder)
    import jax
    import numpy as np
    from export import BATCH, SIDE, forward, initial

    weights, images = initial(), np.ones((BATCH, SIDE, SIDE, 1), np.float32)
    for _ in range(repeats):
        jax.clear_caches()
        lowered = jax.jit(lambda it: forward(weights, it)).lower(images)
        start = time.perf_counter()
        compiled = lowered.compile()
        if compiling:
            print(time.perf_counter() - start)
    for _ in range(0 if compiling else 10 * repeats):
        start = time.perf_counter()
        np.asarray(compiled(images))
        print(f"{time.perf_counter() - start:.9f}")


def run_zirium(path: str, additions: int, lower: bool) -> None:
    import zirium

    registry = zirium.DialectRegistry.baseline()
    with open(path, encoding="utf-8") as file:
        source = file.read()
    for _ in range(3):
        start = time.perf_counter()
        parsed = zirium.parse_text(source, registry=registry)
        lowered = parsed.lower_strict() if lower else None
        print(time.perf_counter() - start)
        lowered = lowered or parsed.lower_strict()
        assert lowered.document.operation_table("arith.addi").count == additions
        del parsed, lowered


if __name__ == "__main__":
    task, first, second = sys.argv[1:]
    if task == "xdsl":
        run_xdsl(int(first), int(second))
    elif task == "bindings":
        run_bindings(first, int(second))
    elif task.startswith("xla"):
        run_xla(first, int(second), task == "xla-compile")
    else:
        run_zirium(first, int(second), task == "lower")
