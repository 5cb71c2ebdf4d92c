"""Writes small models through LiteRT's own schema."""

from collections.abc import Callable, Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers
from numpy.typing import ArrayLike, DTypeLike, NDArray

# The type of a result, or of each. None stands for the model's own.
Types = type[np.generic] | None | list[type[np.generic] | None]
# The scale and the zero point of an 8-bit tensor.
Steps = tuple[float, int]

# Most operators that only move codes need their results to share them.
STEPS = (1 / 16, -3)
# Where the name of an operator's options is not its own in camel case.
OPTIONS = {
    "BATCH_MATMUL": "BatchMatMul",
    "REDUCE_MAX": "Reducer",
    "REDUCE_MIN": "Reducer",
    "REDUCE_PROD": "Reducer",
    "REDUCE_ALL": "Reducer",
    "REDUCE_ANY": "Reducer",
    "SUM": "Reducer",
    "L2_NORMALIZATION": "L2Norm",
    "UNIDIRECTIONAL_SEQUENCE_LSTM": "UnidirectionalSequenceLSTM",
}


class Net:
    """Tensors are named by their index. Readers work out the shapes of results."""

    def __init__(self, *, is_8_bit: bool) -> None:
        self.is_8_bit = is_8_bit
        self.random = np.random.default_rng(2)
        # How many runs to compare. More than one shows state.
        self.runs = 1
        # How many steps an 8-bit result may be off, where it has been through more than one rounding.
        self.steps_off = 1
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.model = schema.ModelT(version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()])

    def input(self, shape: Sequence[int], dtype: DTypeLike | None = None, steps: Steps = STEPS) -> int:
        self.graph.inputs.append(index := self._tensor("input", shape, dtype, steps))
        return index

    def weights(self, real: NDArray[np.float64], dtype: DTypeLike, step: float) -> int:
        """These values, as floats or in steps."""
        is_float = np.dtype(dtype) == np.float32
        index = self._tensor(
            "weights", real.shape, dtype, STEPS, (real if is_float else np.round(real / step)).astype(dtype)
        )
        if not is_float:
            self.graph.tensors[index].quantization = schema.QuantizationParametersT(scale=[step], zeroPoint=[0])
        return index

    def scratch(self, shape: Sequence[int], dtype: DTypeLike | None, steps: Steps, *, is_state: bool) -> int:
        """A tensor that an operator keeps its state in, or that only gives it a scale."""
        index = self._tensor("scratch", shape, dtype, steps)
        self.graph.tensors[index].isVariable = is_state
        return index

    def handle(self, name: str) -> int:
        self.graph.tensors.append(schema.TensorT(name=name, shape=[], type=schema.TensorType.RESOURCE))
        self.operator("VAR_HANDLE", [], [len(self.graph.tensors) - 1], container="", sharedName=name)
        return len(self.graph.tensors) - 1

    def subgraph(self, build: Callable[[], object]) -> int:
        """A further subgraph, with all that `build` adds."""
        outer, self.graph = self.graph, schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        number = len(self.model.subgraphs)
        self.model.subgraphs.append(self.graph)
        build()
        self.graph = outer
        return number

    def custom(self, name: str, inputs: Sequence[int], outputs: int, options: dict[str, float]) -> None:
        results = [self._tensor(f"{name} {options} {index}", [], np.float32, STEPS) for index in range(outputs)]
        self.operator("CUSTOM", inputs, results)
        self.model.operatorCodes[-1].customCode = name
        self.graph.operators[-1].customOptions = list(flexbuffers.Dumps(options))
        self.graph.outputs += results

    def constant(self, shape: Sequence[int], zero: int = STEPS[1]) -> int:
        steps = self.random.integers(-24, 24, shape)
        data = np.asarray(steps + zero, np.int8) if self.is_8_bit else np.asarray(steps * STEPS[0], np.float32)
        return self._tensor("constant", shape, None, (STEPS[0], zero), data)

    def numbers(self, values: ArrayLike, dtype: DTypeLike = np.int32) -> int:
        data = np.array(values, dtype)
        return self._tensor("numbers", data.shape, dtype, STEPS, data)

    def add(self, name: str, inputs: Sequence[int], gives: Types = None, steps: Steps = STEPS, **options: float) -> int:
        """Gives the first of its results."""
        types = gives if isinstance(gives, list) else [gives]
        results = [self._tensor(f"{name} {options}", [], each, steps) for each in types]
        self.operator(name, inputs, results, **options)
        return results[0]

    def operator(self, name: str, inputs: Sequence[int], results: list[int], **options: float | str) -> None:
        code = getattr(schema.BuiltinOperator, name)
        operator = schema.OperatorT(opcodeIndex=len(self.model.operatorCodes), inputs=list(inputs), outputs=results)
        kind = OPTIONS.get(name, name.title().replace("_", "")) + "Options"
        if hasattr(schema, kind):
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
            operator.builtinOptions = getattr(schema, kind + "T")(**options)
        self.model.operatorCodes.append(schema.OperatorCodeT(deprecatedBuiltinCode=min(code, 127), builtinCode=code))
        # Version 1 of BROADCAST_TO was never released.
        self.model.operatorCodes[-1].version = 2 if name == "BROADCAST_TO" else 1
        self.graph.operators.append(operator)

    def output(
        self, name: str, inputs: Sequence[int], gives: Types = None, steps: Steps = STEPS, **options: float
    ) -> int:
        first = self.add(name, inputs, gives, steps, **options)
        self.graph.outputs += self.graph.operators[-1].outputs
        return first

    def file(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _tensor(
        self, name: str, shape: Sequence[int], dtype: DTypeLike | None, steps: Steps, data: NDArray[Any] | None = None
    ) -> int:
        own = np.dtype(dtype or (np.int8 if self.is_8_bit else np.float32))
        tensor = schema.TensorT(name=name, shape=list(shape), type=getattr(schema.TensorType, own.name.upper()))
        if own in (np.int8, np.uint8, np.int16):
            tensor.quantization = schema.QuantizationParametersT(scale=[steps[0]], zeroPoint=[steps[1]])
        elif self.is_8_bit and own == np.int32 and data is not None:
            # As the bias of a product of two 8-bit tensors.
            tensor.quantization = schema.QuantizationParametersT(scale=[steps[0] ** 2], zeroPoint=[0])
        if data is not None:
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT(data=np.frombuffer(data.tobytes(), np.uint8)))
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1
