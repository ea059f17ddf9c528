"""Launches of the kernels, each with NumPy's answer and a textbook bound on its rounding error."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

FP32_GAP = 2.0**-23
FP16_GAP = 2.0**-10
TYPE_NAMES = {"float16": "fp16", "float32": "fp32", "int32": "i32"}


@dataclass
class Launch:
    """Every kernel writes the one buffer `y`."""

    kernel: str
    grid: tuple[int, ...]
    buffers: dict[str, Any]
    scalars: dict[str, int]
    constants: dict[str, int]
    # Gives the true `y`, and how far from it each element may be.
    answer: Callable[[], tuple[Any, Any]]
    warps: int = 4
    # Those of its dots.
    multiply_adds: int = 0
    ctas: int = 1

    def compile(self, trisect: str, triton: str, target: str, folder: Path) -> None:
        """Leaves a case with all its stages in the folder."""
        source = folder.with_suffix(".python")
        self.save(target, source)
        subprocess.run(
            [trisect, "diff", str(source), "--triton", triton, "--out", str(folder)],
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def save_with_stages_of(self, compiled: Path, folder: Path) -> None:
        """Leaves a case in the folder, given that of another size of the same kernel."""
        other = json.loads((compiled / "case.json").read_text())
        self.save(other["target"], folder, {"compiled": other["compiled"]})
        for name in other["compiled"]["stages"].values():
            shutil.copy(compiled / name, folder)

    def save(self, target: str, source: Path, more: dict[str, Any] | None = None) -> None:
        source.mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("kernels.py"), source / "kernel.py")
        arguments: list[dict[str, Any]] = []
        for name, data in self.buffers.items():
            np.save(source / f"{name}.npy", data)
            pointer = "*" + TYPE_NAMES[data.dtype.name]
            arguments.append(
                {"name": name, "type": pointer, "divisibility": 16, "data": f"{name}.npy"}
            )
        for name, value in self.scalars.items():
            arguments.append(
                {
                    "name": name,
                    "type": "i32",
                    "value": value,
                    "divisibility": 1 if value % 16 else 16,
                }
            )
        for name, value in self.constants.items():
            arguments.append({"name": name, "type": "constexpr", "value": value})
        case = {
            "format": 1,
            "kernel": self.kernel,
            "python": "kernel.py",
            "target": target,
            "grid": (*self.grid, 1, 1)[:3],
            "options": {"num_warps": self.warps, "num_ctas": self.ctas},
            "args": arguments,
            **(more or {}),
        }
        (source / "case.json").write_text(json.dumps(case))


def normal(seed: int, dtype: str, *shape: int) -> Any:
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def stored_as_fp16(value: Any, error: Any) -> tuple[Any, Any]:
    return value, error + FP16_GAP * (abs(value) + error + 2.0**-14)


def pointwise(n: int) -> Launch:
    a, b = normal(1, "float16", n), normal(2, "float16", n)

    def answer() -> tuple[Any, Any]:
        scaled = a.astype(float) * 2.5
        return stored_as_fp16(np.maximum(scaled + b, 0), FP32_GAP * (abs(scaled) + abs(b)))

    return Launch(
        "pointwise",
        (-(-n // 1024),),
        {"a": a, "b": b, "y": np.ones_like(a)},
        {"n": n},
        {"block": 1024},
        answer,
    )


def normalised(scores: Any) -> Any:
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def softmax(rows: int, n: int) -> Launch:
    x = normal(3, "float32", rows, n)

    def answer() -> tuple[Any, Any]:
        y = normalised(x.astype(float))
        return y, y * (n + 32) * FP32_GAP

    return Launch(
        "softmax",
        (rows,),
        {"x": x, "y": np.ones_like(x)},
        {"n": n},
        {"block": 1 << (n - 1).bit_length()},
        answer,
    )


def matmul(n: int, side: int, kernel: str = "matmul", rows: int | None = None) -> Launch:
    rows = rows or n
    a, b = normal(4, "float16", rows, n), normal(5, "float16", n, n)

    def answer() -> tuple[Any, Any]:
        left, right = a.astype(float), b.astype(float)
        return stored_as_fp16(left @ right, n * FP32_GAP * (abs(left) @ abs(right)))

    return Launch(
        kernel,
        (rows // side, n // side),
        {"a": a, "b": b, "y": np.ones_like(a)},
        {"n": n},
        {"side": side, "step": 32},
        answer,
        warps=side // 16,
        multiply_adds=rows * n * n,
    )


def attention(heads: int, n: int, width: int) -> Launch:
    q, k, v = (normal(seed, "float16", heads, n, width) for seed in (6, 7, 8))

    def answer() -> tuple[Any, Any]:
        weights = normalised(q.astype(float) @ k.astype(float).transpose(0, 2, 1) / 8)
        # The weights are rounded to fp16, which swamps every other error.
        return stored_as_fp16(weights @ v, 2 * FP16_GAP * (weights @ abs(v)))

    return Launch(
        "attention",
        (n // 64, heads),
        {"q": q, "k": k, "v": v, "y": np.ones_like(q)},
        {"n": n},
        {"width": width, "block": 64},
        answer,
        multiply_adds=2 * heads * n * n * width,
    )


def attention_backward(heads: int, n: int, width: int) -> Launch:
    q, k, v, gradient = (normal(seed, "float16", heads, n, width) for seed in (6, 7, 8, 11))
    scores = q.astype("float32") @ k.astype("float32").mT / 8
    log_mass = np.log(np.exp(scores).sum(-1))
    delta = (normalised(scores) @ v * gradient).sum(-1)

    def answer() -> tuple[Any, Any]:
        weights = np.exp(q.astype(float) @ k.astype(float).mT / 8 - log_mass[..., None])
        pulls = weights * (gradient.astype(float) @ v.astype(float).mT - delta[..., None]) / 8
        value = np.stack([pulls.mT @ q, weights.mT @ gradient], 1)
        size = np.stack([abs(pulls).mT @ abs(q), weights.mT @ abs(gradient)], 1)
        return stored_as_fp16(value, 2 * FP16_GAP * size)

    given = {"q": q, "k": k, "v": v, "gradient": gradient, "log_mass": log_mass, "delta": delta}
    return Launch(
        "attention_backward",
        (n // 64, heads),
        {**given, "y": np.ones((heads, 2, n, width), "float16")},
        {"n": n},
        {"width": width, "block": 64},
        answer,
        multiply_adds=4 * heads * n * n * width,
    )


def linear_attention(heads: int, n: int, width: int) -> Launch:
    q, k, v = (normal(seed, "float16", heads, n, width) for seed in (12, 13, 14))
    gate = -abs(normal(15, "float32", heads, n)) / 16

    def answer() -> tuple[Any, Any]:
        fade = gate.astype(float).cumsum(-1)
        kept = np.tril(np.exp(np.minimum(fade[..., None] - fade[:, None], 0))) / 8
        left, right = q.astype(float), k.astype(float).mT
        size = (abs(left) @ abs(right) * kept) @ abs(v)
        return stored_as_fp16((left @ right * kept) @ v, 3 * FP16_GAP * size)

    return Launch(
        "linear_attention",
        (heads,),
        {"q": q, "k": k, "v": v, "gate": gate, "y": np.ones_like(q)},
        {"n": n},
        {"width": width, "chunk": 64},
        answer,
        multiply_adds=2 * heads * n * width * (64 + width),
    )


def transposed_prefixes(side: int) -> Launch:
    x = (normal(9, "float32", side, side) * 1000).astype("int32")
    return Launch(
        "transposed_prefixes",
        (1,),
        {"x": x, "y": np.ones_like(x)},
        {},
        {"side": side},
        lambda: (x.cumsum(0).T, 0),
    )


def standardise(rows: int, columns: int) -> Launch:
    x = normal(10, "float32", rows, columns)

    def answer() -> tuple[Any, Any]:
        wide = x.astype(float)
        y = (wide - wide.mean(0)) / wide.std(0)
        return y, (abs(y) + 1) * (rows + 16) * FP32_GAP

    return Launch(
        "standardise",
        (1,),
        {"x": x, "y": np.ones_like(x)},
        {},
        {"rows": rows, "columns": columns},
        answer,
    )
