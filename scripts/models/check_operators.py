"""Holds `glesium infer` to LiteRT's reference kernels, on generated models with each operator's options and types."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from generated import STEPS, Net
from litert import LiteRt
from stateful import branches, detections, lstms, variables

SINGLE_MANTISSA_BITS = 24


def elementwise(net: Net) -> None:
    x, y, row = net.input([2, 3, 5]), net.input([3, 5]), net.constant([5])
    for name in ["ABS", "ELU", "EXP", "GELU", "RELU_N1_TO_1"]:
        net.output(name, [x])
    net.output("GELU", [x], approximate=True)
    net.output("LEAKY_RELU", [x], alpha=0.25)
    net.output("PRELU", [x, row])
    net.output("SQUARED_DIFFERENCE", [x, y])
    for name in ["MAXIMUM", "MINIMUM"]:
        net.output(name, [x, y])
    for name in ["EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"]:
        net.output(name, [x, y], gives=np.bool_)
    mask = net.add("LESS", [y, row], gives=np.bool_)
    net.output("SELECT_V2", [mask, x, y])
    net.output("SELECT", [net.numbers([True, False], np.bool_), x, net.constant([2, 3, 5])])
    if net.is_8_bit:
        return
    for name in ["CEIL", "COS", "FLOOR", "NEG", "ROUND", "SIN", "SQUARE"]:
        net.output(name, [x])
    positive = net.add("ADD", [net.add("ABS", [y]), net.numbers(0.5, np.float32)])
    for name in ["LOG", "SQRT", "RSQRT"]:
        net.output(name, [positive])
    net.output("POW", [positive, row])
    net.output("DIV", [x, positive], fusedActivationFunction=1)
    for name in ["FLOOR_DIV", "FLOOR_MOD"]:
        net.output(name, [x, net.numbers([0.5, -2, 1, 4, -0.25], np.float32)])
    for name in ["LOGICAL_AND", "LOGICAL_OR"]:
        net.output(
            name, [net.add("LOGICAL_NOT", [mask], gives=np.bool_), net.add("LESS", [x, y], gives=np.bool_)], np.bool_
        )
    net.output("CAST", [mask])


def integers(net: Net) -> None:
    whole = net.add("CAST", [net.add("MUL", [net.input([4, 5]), net.numbers(16, np.float32)])], gives=np.int32)
    divisors = net.numbers([3, -3, 7, -1, 5])
    net.output("MUL", [net.input([4, 5], np.int32), divisors], gives=np.int32)
    net.output("SELECT_V2", [net.input([5], np.bool_), net.input([5], np.int64), net.numbers(9, np.int64)], np.int64)
    for name in ["ADD", "SUB", "MUL", "FLOOR_DIV", "FLOOR_MOD", "MAXIMUM"]:
        net.output(name, [whole, divisors], gives=np.int32)
    net.output("ADD", [whole, divisors], gives=np.int32, fusedActivationFunction=3)
    net.output("SUM", [whole, net.numbers([0])], gives=np.int32)
    net.output("PAD", [whole, net.numbers([[1, 0], [0, 2]])], gives=np.int32)
    net.output("CONCATENATION", [whole, whole], gives=np.int32, axis=1)
    net.output("CAST", [whole])
    net.output("CAST", [whole], gives=np.bool_)


def folded(net: Net) -> None:
    """Keras's Flatten, and weights that are transposed in the file."""
    x = net.input([2, 3, 4])
    lists = [net.numbers([number]) for number in (0, 1, 1)]
    shape = net.add("SHAPE", [x], gives=np.int32, outType=2)
    batch = net.add("STRIDED_SLICE", [shape, *lists], gives=np.int32, shrinkAxisMask=1)
    flat = net.add("RESHAPE", [x, net.add("PACK", [batch, net.numbers(-1)], gives=np.int32, valuesCount=2)])
    net.output("FULLY_CONNECTED", [flat, net.add("TRANSPOSE", [net.constant([12, 5]), net.numbers([1, 0])]), -1])
    net.output("ADD", [x, net.add("FILL", [shape, net.numbers(1.5, np.float32)])])


def shapes(net: Net) -> None:
    x, cube = net.input([2, 4, 6, 8]), net.input([2, 1, 3, 2, 5])
    numbers = net.numbers
    net.output("EXPAND_DIMS", [x, numbers(-2)])
    net.output("TRANSPOSE", [cube, numbers([4, 0, 3, 1, 2])])
    net.output("TILE", [x, numbers([1, 2, 1, 3])])
    net.output("BROADCAST_TO", [cube, numbers([2, 3, 3, 2, 5])])
    net.output("PACK", [x, x], valuesCount=2, axis=-2)
    widths = numbers([[0, 1], [2, 3], [0, 0], [1, 0]])
    net.output("PADV2", [x, widths, net.constant([])])
    for mode in (0, 1):
        net.output("MIRROR_PAD", [x, widths], mode=mode)
    for name in ["DEPTH_TO_SPACE", "SPACE_TO_DEPTH"]:
        net.output(name, [x], blockSize=2)
    blocks, margins = numbers([2, 3]), numbers([[1, 1], [0, 3]])
    net.output(
        "BATCH_TO_SPACE_ND", [net.output("SPACE_TO_BATCH_ND", [x, blocks, margins]), blocks, numbers([[0, 1], [2, 0]])]
    )
    lines, blocks, margins = net.input([2, 7, 3]), numbers([3]), numbers([[2, 0]])
    net.output("BATCH_TO_SPACE_ND", [net.output("SPACE_TO_BATCH_ND", [lines, blocks, margins]), blocks, margins])


def slices(net: Net) -> None:
    x, numbers = net.input([3, 4, 6]), net.numbers
    net.output("SLICE", [x, numbers([1, 0, 2]), numbers([-1, 3, 2])])
    cases: list[tuple[list[list[int]], dict[str, int]]] = [
        ([[0, -1, 5], [2, 0, 100], [1, -2, -3]], {"endMask": 4}),
        ([[-1, 1, 0], [0, 3, 0], [1, 1, 2]], {"shrinkAxisMask": 1, "beginMask": 4, "endMask": 4}),
        ([[0, 0, 1], [0, 0, 4], [1, 1, 1]], {"ellipsisMask": 1, "newAxisMask": 2}),
        ([[1, 1, 2], [1, 2, 3], [1, 1, 1]], {"offset": True}),
    ]
    for lists, masks in cases:
        net.output("STRIDED_SLICE", [x, *map(numbers, lists)], None, STEPS, **masks)
    net.output("SPLIT", [numbers(-1), x], gives=[None] * 3, numSplits=3)
    net.output("SPLIT_V", [x, numbers([1, -1]), numbers(1)], gives=[None] * 2, numSplits=2)
    net.output("UNPACK", [x], gives=[None] * 4, num=4, axis=1)
    net.output("GATHER", [x, numbers([[5, 0], [2, 2]], np.int64)], axis=-1)
    net.output("GATHER", [x, net.add("ARG_MAX", [x, numbers(0)], gives=np.int32, outputType=2)], axis=1)
    net.output("GATHER", [x, numbers([[5, 0], [2, 2], [1, 4]])], axis=2, batchDims=1)
    net.output("GATHER", [x, net.add("ARG_MIN", [x, numbers(2)], gives=np.int32, outputType=2)], axis=2, batchDims=2)
    net.output("GATHER_ND", [x, numbers([[[2, 3], [0, 1]]])])


def reductions(net: Net) -> None:
    x, numbers = net.input([3, 4, 6]), net.numbers
    for name in ["SUM", "REDUCE_MAX", "REDUCE_MIN"]:
        net.output(name, [x, numbers([-1, 0, 2])])
        net.output(name, [x, numbers([1])], keepDims=True)
    net.output("ARG_MAX", [x, numbers(1)], gives=np.int64, outputType=4)
    net.output("ARG_MIN", [x, numbers(-1)], gives=np.int32, outputType=2)
    net.output("TOPK_V2", [x, numbers(3)], gives=[None, np.int32])
    net.output("L2_NORMALIZATION", [x], steps=(1 / 128, 0))
    net.output("LOG_SOFTMAX", [x], steps=(1 / 16, 127))
    if not net.is_8_bit:
        net.output("REDUCE_PROD", [x, numbers([0])])
        for name in ["REDUCE_ALL", "REDUCE_ANY"]:
            net.output(name, [net.add("LESS", [x, net.constant([])], gives=np.bool_), numbers([0])], gives=np.bool_)


def layers(net: Net) -> None:
    x, numbers = net.input([1, 3, 4, 2]), net.numbers
    for corners, centres in [(False, False), (True, False), (False, True)]:
        net.output("RESIZE_NEAREST_NEIGHBOR", [x, numbers([7, 3])], alignCorners=corners, halfPixelCenters=centres)
    bias = numbers([300, -200, 50]) if net.is_8_bit else net.constant([3])
    for padding, size in [(0, [5, 12]), (1, [8, 11])]:
        inputs = [numbers([1, *size, 3]), net.constant([3, 3, 2, 2], zero=0), x, bias]
        net.output("TRANSPOSE_CONV", inputs, padding=padding, strideH=2, strideW=3, fusedActivationFunction=padding)
    net.output("BATCH_MATMUL", [x, net.constant([5, 2], zero=0)], adjY=True)
    net.output("BATCH_MATMUL", [x, x], adjX=True)
    if not net.is_8_bit:
        net.output("COMPLEX_ABS", [net.add("RFFT2D", [x, numbers([2, 8])], gives=np.complex64)])


CASES: list[tuple[Callable[[Net], None], list[bool]]] = [
    *((case, [False, True]) for case in (elementwise, shapes, slices, reductions, layers)),
    *((case, [False, True]) for case in (lstms, variables, branches, detections)),
    *((case, [False]) for case in (integers, folded)),
]


def faults(glesium: Path, net: Net, path: Path, devices: list[str]) -> list[str]:
    path.write_bytes(net.file())
    model, random = LiteRt(path, reference=True), np.random.default_rng(1)
    # Every arithmetic holds these, and so do the 8-bit inputs.
    runs = [
        [end.real(end.stored(random.integers(-60, 60, end.shape) / 16)) for end in model.inputs]
        for _ in range(net.runs)
    ]
    answers = [np.stack(each) for each in zip(*map(model.run, runs), strict=True)]
    files = [path.with_suffix(f".{index}.npy") for index in range(len(model.inputs))]
    for file, values in zip(files, zip(*runs, strict=True), strict=True):
        np.save(file, np.stack(values))
    found = []
    for device in devices:
        flags = ["--backend", "cpu"] if device == "cpu" else ["--backend", "gles", "--profile", device]
        run = subprocess.run(
            [glesium, "infer", path, *files, "--json", *flags], capture_output=True, text=True, check=False
        )
        if run.returncode:
            found.append(f"{path.stem} on {device}: {run.stderr}")
            continue
        report: dict[str, Any] = json.loads(run.stdout)
        is_single = report["device"]["precision"]["mantissa_bits"] >= SINGLE_MANTISSA_BITS
        for end, output, answer in zip(model.outputs, report["outputs"], answers, strict=True):
            given = np.array(output["values"], np.float64)
            bound = (1e-4 if is_single else 2e-2) * np.abs(answer).max() if np.issubdtype(end.dtype, np.floating) else 0
            bound += end.step * (net.steps_off + (0.001 if is_single else 1.001))
            # The results of several runs are joined along their first axis, or a new one.
            given = given.reshape(answer.shape) if net.runs > 1 else given[np.newaxis]
            if given.shape != answer.shape:
                found.append(f"{path.stem} on {device}: {output['name']} has shape {given.shape}, not {answer.shape}")
            elif not (error := np.abs(given - answer).max()) <= bound:
                found.append(
                    f"{path.stem} on {device}: {output['name']} is off by {error:.3g}; the bound is {bound:.3g}"
                )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glesium", type=Path, help="the built command")
    parser.add_argument("--devices", required=True, help="profiles, or cpu, with commas between")
    parser.add_argument("--keep", type=Path, help="a folder that gets the models too")
    options, found, count = parser.parse_args(), [], 0
    with tempfile.TemporaryDirectory() as folder:
        for case, kinds in CASES:
            for is_8_bit in kinds:
                case(net := Net(is_8_bit=is_8_bit))
                path = Path(folder, f"{case.__name__}_{'int8' if is_8_bit else 'float'}.tflite")
                found += faults(options.glesium, net, path, options.devices.split(","))
                count += len(net.graph.outputs)
                if options.keep:
                    shutil.copy(path, options.keep)
    if found:
        sys.exit("\n".join(found))
    print(f"{count} results of operators agree with LiteRT on {options.devices}.")


if __name__ == "__main__":
    main()
