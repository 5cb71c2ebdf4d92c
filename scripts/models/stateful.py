"""Generated models with state, branches, or a layer on the host."""

import numpy as np
from numpy.typing import DTypeLike

from generated import STEPS, Net

TANH, RELU6 = 4, 3


def one_lstm(net: Net, x: int, parts: str, weights_type: DTypeLike, **options: float) -> None:
    """`parts` names what it has of: an input gate, peepholes, a projection, norms."""
    batch = net.graph.tensors[x].shape[1 if options.get("timeMajor") else 0]
    features, units, outputs = net.graph.tensors[x].shape[2], 6, 4 if "projection" in parts else 6
    hidden, step = (1 / 128, 0), 1 / 256

    def weights(*shape: int, dtype: DTypeLike = weights_type, step: float = step, around: float = 0) -> int:
        return net.weights(around + net.random.uniform(-0.4, 0.4, shape), dtype, step)

    def vector(dtype: DTypeLike, step: float, around: float = 0) -> int:
        return weights(units, dtype=dtype if net.is_8_bit else np.float32, step=step, around=around)

    has_norms, has_peepholes = "norms" in parts, "peepholes" in parts
    gates = ["input" in parts, True, True, True]
    inputs = [x, *(weights(units, width) if has else -1 for width in (features, outputs) for has in gates)]
    peephole = np.int16 if net.is_8_bit else weights_type
    inputs += [weights(units, dtype=peephole) if has and has_peepholes else -1 for has in (gates[0], True, True)]
    inputs += [vector(np.int32, 2**-22 if has_norms else STEPS[0] * step) if has else -1 for has in gates]
    if "projection" in parts:
        bias_type = np.int32 if net.is_8_bit else np.float32
        inputs += [weights(outputs, units), weights(outputs, dtype=bias_type, step=hidden[0] * step)]
    else:
        inputs += [-1, -1]
    inputs.append(net.scratch([batch, outputs], None, hidden, is_state=True))
    inputs.append(net.scratch([batch, units], np.int16 if net.is_8_bit else None, (2**-12, 0), is_state=True))
    inputs += [vector(np.int16, 2**-12, around=1) if has and has_norms else -1 for has in gates]
    net.output("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, None, hidden, **({"fusedActivationFunction": TANH} | options))
    net.graph.tensors[-1].name += f" with {parts}"
    if net.is_8_bit:
        scales = [(np.int16, (2**-12, 0))] * 4 + [(np.int8, hidden)]
        net.graph.operators[-1].intermediates = [net.scratch([0], *each, is_state=False) for each in scales]


def lstms(net: Net) -> None:
    x, dtype = net.input([2, 4, 3]), np.int8 if net.is_8_bit else np.float32
    net.runs, net.steps_off = 2, 3
    one_lstm(net, x, "input", dtype, cellClip=10.0)
    one_lstm(net, x, "peepholes", dtype, cellClip=0.5, timeMajor=True)
    one_lstm(net, x, "input, peepholes, projection, norms", dtype, projClip=0.4)
    if not net.is_8_bit:
        one_lstm(net, x, "input", dtype, fusedActivationFunction=RELU6)


def variables(net: Net) -> None:
    """A window over the last inputs, as streaming models keep."""

    def first_values() -> None:
        net.operator("ASSIGN_VARIABLE", [net.handle("window"), net.constant([3, 4])], [])

    net.runs = 4
    net.operator("CALL_ONCE", [], [], initSubgraphIndex=net.subgraph(first_values))
    window = net.handle("window")
    held = net.add("READ_VARIABLE", [window])
    net.graph.tensors[held].shape = [3, 4]
    joined = net.output("CONCATENATION", [held, net.input([1, 4])], axis=0)
    net.operator("ASSIGN_VARIABLE", [window, net.add("SLICE", [joined, net.numbers([1, 0]), net.numbers([3, 4])])], [])
    net.output("READ_VARIABLE", [window])


def branches(net: Net) -> None:
    def side(name: str) -> int:
        return net.subgraph(lambda: net.output(name, [net.input([2, 3]), net.input([3])]))

    x, row = net.input([2, 3]), net.constant([3])
    net.runs, sides = 6, {"thenSubgraphIndex": side("MAXIMUM"), "elseSubgraphIndex": side("ADD")}
    is_negative = net.output("LESS", [net.input([1]), net.constant([1])], gives=np.bool_)
    for condition in (is_negative, net.numbers([True], np.bool_), net.numbers([False], np.bool_)):
        net.output("IF", [condition, x, row], None, STEPS, **sides)


def detections(net: Net) -> None:
    dtype, count = np.uint8 if net.is_8_bit else np.float32, 40
    boxes, scores = net.input([1, count, 4], dtype, (1 / 16, 128)), net.input([1, count, 4], dtype, (1 / 16, 128))
    anchors = net.weights(net.random.uniform(0.2, 0.8, [count, 4]), dtype, 1 / 256)
    usual = {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 6.0, "max_classes_per_detection": 1}
    usual |= {"max_detections": 8, "nms_score_threshold": 0.5, "nms_iou_threshold": 0.3, "num_classes": 3}
    others: list[dict[str, float]] = [
        {},
        {"num_classes": 4, "nms_iou_threshold": 0.05, "max_detections": 3, "max_classes_per_detection": 2},
        {"use_regular_nms": True, "detections_per_class": 2},
        {"use_regular_nms": True, "max_detections": 20, "nms_score_threshold": 3.0},
    ]
    for options in others:
        net.custom("TFLite_Detection_PostProcess", [boxes, scores, anchors], 4, usual | options)
    # It passes all four stages.
    net.output("MAXIMUM", [boxes, scores], dtype, (1 / 16, 128))
