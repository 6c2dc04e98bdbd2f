"""Trains a small convolutional network on handwritten digits, and exports it.

    pip install jax scikit-learn
    python export.py

The images are scikit-learn's copy of "Optical Recognition of Handwritten Digits", by E. Alpaydin
and C. Kaynak (UCI Machine Learning Repository, CC BY 4.0). The last `BATCH` are not trained on.
They go to input.txt, and what JAX makes of them to output.txt.
"""

import pathlib

import jax
import jax.numpy as jnp
import numpy as np

BATCH, SIDE = 16, 8


def initial() -> list[np.ndarray]:
    normal = np.random.default_rng(0).normal
    shapes = [(3, 3, 1, 8), (8,), (3, 3, 8, 16), (16,), (64, 10), (10,)]
    return [normal(0, 0.2, it).astype(np.float32) for it in shapes]


def forward(weights, images):
    """The odds of each digit, for each image."""
    *layers, dense, offset = weights
    for kernel, bias in zip(layers[::2], layers[1::2]):
        layout = ("NHWC", "HWIO", "NHWC")
        sums = jax.lax.conv_general_dilated(images, kernel, (1, 1), "SAME", dimension_numbers=layout)
        window = (1, 2, 2, 1)
        images = jax.lax.reduce_window(
            jax.nn.relu(sums + bias), -jnp.inf, jax.lax.max, window, window, "VALID"
        )
    return jax.nn.softmax(images.reshape(len(images), -1) @ dense + offset)


def main() -> None:
    from jax._src.interpreters import mlir
    from sklearn.datasets import load_digits

    digits = load_digits()
    images = (digits.images[..., None] / 16).astype(np.float32)

    def loss(weights):
        odds = forward(weights, images[:-BATCH])
        return -jnp.log(odds[np.arange(len(odds)), digits.target[:-BATCH]]).mean()

    step = jax.jit(lambda it: jax.tree.map(lambda w, g: w - 0.2 * g, it, jax.grad(loss)(it)))
    weights = initial()
    for _ in range(400):
        weights = step(weights)

    model, batch = jax.jit(lambda it: forward(weights, it)), images[-BATCH:]
    folder = pathlib.Path(__file__).parent
    (folder / "model.mlir").write_text(model.lower(batch).as_text())
    with mlir.make_ir_context(), mlir.ir.Location.unknown():
        for name, value in [("input", batch), ("output", np.asarray(model(batch)))]:
            (folder / f"{name}.txt").write_text(f"{mlir.ir_attribute(value)}\n")
    print("labels:", digits.target[-BATCH:].tolist())


if __name__ == "__main__":
    main()
