"""Runs a model on LiteRT, with real values in and out."""

import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

Values = NDArray[np.float64]


class End:
    """An input or an output."""

    def __init__(self, details: dict[str, Any]) -> None:
        self.index: int = details["index"]
        self.shape: tuple[int, ...] = tuple(details["shape"])
        self.dtype: type[np.int8 | np.uint8] = details["dtype"]
        # The step is zero for floats.
        self.step: float = details["quantization"][0]
        self.zero_point: int = details["quantization"][1]

    def stored(self, real: Values) -> NDArray[Any]:
        if self.step or self.dtype is np.uint8:
            codes = np.iinfo(self.dtype)
            real = np.clip(np.round(real / (self.step or 1)) + self.zero_point, codes.min, codes.max)
        return real.astype(self.dtype).reshape(self.shape)

    def real(self, stored: NDArray[Any]) -> Values:
        values = stored.astype(np.float64)
        return (values - self.zero_point) * self.step if self.step else values


class LiteRt:
    """Its reference kernels, or those that it picks by default, on one thread."""

    def __init__(self, path: Path, *, reference: bool) -> None:
        kernels = OpResolverType.BUILTIN_REF if reference else OpResolverType.AUTO
        self.interpreter = Interpreter(str(path), num_threads=1, experimental_op_resolver_type=kernels)
        self.interpreter.allocate_tensors()
        self.inputs = [End(details) for details in self.interpreter.get_input_details()]
        self.outputs = [End(details) for details in self.interpreter.get_output_details()]

    def run(self, inputs: Sequence[Values]) -> list[Values]:
        for end, values in zip(self.inputs, inputs, strict=True):
            self.interpreter.set_tensor(end.index, end.stored(values))
        self.interpreter.invoke()
        return [end.real(self.interpreter.get_tensor(end.index)) for end in self.outputs]

    def milliseconds(self, rounds: int = 15) -> float:
        """The median time of running again."""
        times = []
        for _ in range(rounds):
            start = time.perf_counter()
            self.interpreter.invoke()
            times.append(time.perf_counter() - start)
        return statistics.median(times) * 1e3
