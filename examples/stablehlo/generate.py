"""Writes programs that check themselves, from the test harnesses that JAX ships.

    pip install jax absl-py hypothesis
    python generate.py FOLDER [MOST_OF_EACH_GROUP]

Each program holds its inputs and the results that XLA gave for them.
"""

import collections
import itertools
import pathlib
import random
import re
import sys

import jax
import numpy as np
from jax._src.internal_test_util import test_harnesses
from jax._src.interpreters import mlir

jax.config.update("jax_enable_x64", True)

# JAX gives these to LAPACK, or to a custom call of XLA's.
OUTSIDE = set(
    "approx_top_k cholesky custom_linear_solve eig eigh lu qr svd tridiagonal_solve".split()
)
# XLA sums these in an order of its own, or approximates them.
INEXACT = re.compile(
    "conv_general|dot_general|cumsum|cumprod|cumlog|reduce_window_(add|mul)|fft|triangular"
    "|gamma|beta|erf_inv"
)


def others() -> dict[str, tuple]:
    """What the harnesses leave out: each function, then its inputs."""
    lax, jnp = jax.lax, jax.numpy
    grid, edges = np.arange(24).reshape(2, 3, 4), np.array([0, 7, -128, 127, -1, 9], np.int8)
    odd = np.array([np.nan, -np.inf, -0.0, 0.5, 3e9, -2.5], np.float32)
    arms = [lambda x: x + 1, lambda x: lax.cond(x[0] > 1, jnp.flip, jnp.negative, x), jnp.sort]

    def counted(x):
        inner = lambda n, it: lax.fori_loop(0, n, lambda m, sum: sum + m.astype(sum.dtype), it)
        return lax.fori_loop(0, 5, inner, x)

    return {
        "branches": (lambda ns, x: [lax.switch(n, arms, x) for n in ns], np.arange(-1, 4), edges),
        "nested_loops": (counted, np.arange(3, dtype=np.uint16)),
        "scan": (lambda x: lax.scan(lambda sum, row: (sum + row, sum * row), x[0], x), grid),
        "batched_gather": (jax.vmap(lambda x, at: x[at]), grid, np.array([[2, 0], [1, 9]])),
        "batched_scatter": (jax.vmap(lambda x, at: x.at[at].add(5)), grid, np.array([[2, 2], [1, 9]])),
        "undefined_in_arith": (
            lambda x, y: [f(x, y) for f in (lax.div, lax.rem, lax.shift_left, lax.shift_right_arithmetic)],
            edges,
            np.array([0, 0, -1, 8, 100, 2], np.int8),
        ),
        "saturation": (lambda x: [x.astype(it) for it in ("int32", "uint8", "bool")], odd),
        "bitcast_widths": (
            lambda x, y: [lax.bitcast_convert_type(x, "uint8"), lax.bitcast_convert_type(y, "int16")],
            odd[1:],
            edges.reshape(3, 2),
        ),
        "stable_sort": (lambda x: jnp.argsort(x % 3, axis=1), np.arange(74).reshape(2, 37)),
        "leading_zeros": (lambda x: lax.optimization_barrier(lax.clz(x)), edges),
        "composite": (lax.composite(lambda x: x * x, name="my.square"), odd),
        "random_bits": (
            lambda state: [
                lax.rng_bit_generator(state, shape, dtype, algorithm)
                for algorithm in (lax.RandomAlgorithm.RNG_THREE_FRY, lax.RandomAlgorithm.RNG_PHILOX)
                for shape, dtype in [((3, 5), "uint32"), ((3, 2), "uint8"), ((3,), "uint64")]
            ],
            np.array([7, 2**64 - 2], np.uint64),
        ),
        "fft": (lambda x: [jnp.fft.rfftn(x), jnp.fft.irfftn(x * 1j + 1), jnp.fft.ifft(x)], grid / 8),
        "dilated_window": (
            lambda x: lax.reduce_window(x, 0, lax.add, (1, 2, 2), (1, 2, 1), [(0, 0), (1, 2), (-1, 1)], (1, 2, 1), (1, 1, 2)),
            grid,
        ),
        "empty": (lambda x: [x.sum(1), x.T @ x, jnp.pad(x, 1)], np.zeros((2, 0), np.float32)),
    }


def check_for(group: str, value: np.ndarray) -> str:
    if not jax.numpy.issubdtype(value.dtype, np.inexact):
        return "expect_eq"
    is_wide = value.dtype.itemsize > 2
    is_loose = INEXACT.search(group) or np.iscomplexobj(value)
    return "expect_almost_eq" if is_wide and is_loose else "expect_close"


def constant(name: str, value: np.ndarray) -> tuple[str, str]:
    """The line that defines `name`, and its type."""
    if value.dtype == bool and value.size:
        # MLIR 22 packs booleans in hexadecimal, and later versions do not.
        items = str(value.tolist()).lower()
        text = f"dense<{items}> : tensor<{''.join(f'{n}x' for n in value.shape)}i1>"
    else:
        with mlir.make_ir_context(), mlir.ir.Location.unknown():
            text = str(mlir.ir_attribute(value))
    return f"{name} = stablehlo.constant {text}", text.rsplit(" : ", 1)[1]


def program(group: str, function, inputs: list[np.ndarray]) -> str:
    flat = jax.jit(lambda *it: jax.tree.leaves(function(*it)), keep_unused=True)
    expected = [np.asarray(it) for it in flat(*inputs)]
    # As for a platform that has no library calls of its own.
    source = flat.trace(*inputs).lower(lowering_platforms=("tpu",) if group == "triangular_solve" else None)
    given = [constant(f"%in{n}", it) for n, it in enumerate(inputs)]
    wanted = [constant(f"%wanted{n}", it) for n, it in enumerate(expected)]
    names = ", ".join(f"%in{n}" for n in range(len(given)))
    types = [", ".join(it[1] for it in side) for side in (given, wanted)]
    lines = [it[0] for it in given + wanted]
    lines.append(f"%got:{len(wanted)} = call @compute({names}) : ({types[0]}) -> ({types[1]})")
    for n, (value, (_, kind)) in enumerate(zip(expected, wanted)):
        lines.append(
            f"stablehlo.custom_call @check.{check_for(group, value)}(%got#{n}, %wanted{n})"
            f" {{has_side_effect = true}} : ({kind}, {kind}) -> ()"
        )
    body = "".join(f"    {line}\n" for line in lines + ["return"])
    text = source.as_text().replace("func.func public @main", "func.func private @compute")
    return f"{text.rstrip()[:-1]}  func.func public @main() {{\n{body}  }}\n}}\n"


def main(folder: str, most: str = "100") -> None:
    groups = collections.defaultdict(list)
    for harness in test_harnesses.all_harnesses:
        if harness.group_name not in OUTSIDE and harness.filter("cpu"):
            groups[harness.group_name].append(harness)
    pick = random.Random(0).sample
    chosen = (pick(it, min(len(it), int(most))) for it in groups.values())
    pathlib.Path(folder).mkdir(parents=True, exist_ok=True)
    for name, (function, *inputs) in others().items():
        pathlib.Path(folder, f"{name}.mlir").write_text(program(name, function, inputs))
    for number, harness in enumerate(itertools.chain(*chosen)):
        name = re.sub(r"\W+", "_", harness.fullname)[:80]
        try:
            made = harness.dyn_args_maker(np.random.RandomState(number))
            inputs = [np.asarray(it) for it in made]
            text = program(harness.group_name, harness.dyn_fun, inputs)
        except Exception as error:  # JAX cannot run all of its harnesses.
            print(f"left out {name}: {error}"[:200], file=sys.stderr)
            continue
        pathlib.Path(folder, f"{name}_{number}.mlir").write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
