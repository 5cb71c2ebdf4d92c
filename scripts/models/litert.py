"""Runs a model on LiteRT, with real values in and out."""

import statistics
import struct
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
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


def with_builtin_operators(path: Path) -> bytes:
    """The reference kernels lack MediaPipe's transposed convolution, which equals the built-in one."""
    model, custom = schema.ModelT.InitFromPackedBuf(path.read_bytes()), b"Convolution2DTransposeBias"
    if all(code.customCode != custom for code in model.operatorCodes):
        return path.read_bytes()
    graph = model.subgraphs[0]
    for operator in (each for each in graph.operators if model.operatorCodes[each.opcodeIndex].customCode == custom):
        padding, across, down = struct.unpack_from("<3i", bytes(operator.customOptions))
        shape = np.array(graph.tensors[operator.outputs[0]].shape, "<i4")
        model.buffers.append(schema.BufferT(data=shape.view(np.uint8)))
        graph.tensors.append(schema.TensorT(shape=[4], type=schema.TensorType.INT32, buffer=len(model.buffers) - 1))
        image, weights, bias = operator.inputs
        operator.inputs, operator.customOptions = [len(graph.tensors) - 1, weights, image, bias], None
        operator.builtinOptionsType = schema.BuiltinOptions.TransposeConvOptions
        operator.builtinOptions = schema.TransposeConvOptionsT(padding=padding - 1, strideW=across, strideH=down)
    for code in (each for each in model.operatorCodes if each.customCode == custom):
        code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.TRANSPOSE_CONV
        code.customCode, code.version = None, 3
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class LiteRt:
    """Its reference kernels, or those that it picks by default, on one thread."""

    def __init__(self, path: Path, *, reference: bool) -> None:
        kernels = OpResolverType.BUILTIN_REF if reference else OpResolverType.AUTO
        content = with_builtin_operators(path) if reference else path.read_bytes()
        self.interpreter = Interpreter(model_content=content, num_threads=1, experimental_op_resolver_type=kernels)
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
