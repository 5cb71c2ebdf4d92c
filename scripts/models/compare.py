"""Runs published models on `glesium infer` and on LiteRT with the same inputs, and prints a Markdown table."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from litert import End, LiteRt, Values
from published import DISTANCES, MODELS, inputs_for

SINGLE_MANTISSA_BITS = 24


def distance(end: End, found: Values, expected: Values) -> float:
    """The mean in steps for 8 bits, the share that differs for integers, or the largest over the largest value."""
    errors, sizes = (np.abs(each).reshape(len(expected), -1) for each in (found - expected, expected))
    if end.step or np.issubdtype(end.dtype, np.integer):
        return float(errors.mean() / end.step if end.step else (errors > 0).mean())
    return float((errors.max(axis=1) / np.maximum(sizes.max(axis=1), np.finfo(np.float32).tiny)).max())


@dataclass
class Case:
    """A model with its inputs, and LiteRT's answers."""

    path: Path
    inputs: list[Values]
    ends: list[End]
    outputs: list[Values]
    # How far LiteRT's optimised kernels are from those, and their time.
    optimised_error: float = 0
    milliseconds: float = 0

    @classmethod
    def of(cls, path: Path, count: int, photos: list[Path]) -> "Case":
        reference, optimised = LiteRt(path, reference=True), LiteRt(path, reference=False)
        inputs = [inputs_for(end, MODELS[path.stem], count, photos) for end in reference.inputs]
        outputs, others = (
            [np.stack(each) for each in zip(*map(model.run, zip(*inputs, strict=True)), strict=True)]
            for model in (reference, optimised)
        )
        case = cls(path, inputs, reference.outputs, outputs)
        case.optimised_error, case.milliseconds = case.error(others), optimised.milliseconds()
        return case

    @property
    def is_8_bit(self) -> bool:
        return all(end.step for end in self.ends)

    def error(self, found: list[Values]) -> float:
        """That of the worst output."""
        found = [each.reshape(own.shape) for each, own in zip(found, self.outputs, strict=True)]
        if self.path.stem in DISTANCES:
            return DISTANCES[self.path.stem](found, self.outputs)
        return float(np.max([distance(*each) for each in zip(self.ends, found, self.outputs, strict=True)]))

    def bound(self, *, is_single: bool) -> float:
        if self.is_8_bit:
            return max(3, 2 * self.optimised_error) * (1 if is_single else 2)
        return max(1e-4 if is_single else 2e-2, 2 * self.optimised_error)

    def shown(self, error: float) -> str:
        return f"{error:.2f} steps" if self.is_8_bit else f"{error:.1e}"

    def arguments(self, folder: Path, runs: int | None = None) -> list[str]:
        """Those of `glesium infer` for its first inputs, whose files it writes."""
        for index, values in enumerate(self.inputs):
            np.save(folder / f"x{index}.npy", values[:runs].astype(np.float32))
        inputs = [str(folder / f"x{index}.npy") for index in range(len(self.inputs))]
        return ["infer", str(self.path), *inputs, *(f"-o{folder}/y{index}.npy" for index in range(len(self.ends)))]

    def infer(self, glesium: Path, device: str, flags: list[str], runs: int | None = None) -> tuple[list[Values], Any]:
        """The outputs, and the report."""
        flags = [*flags, *(["--backend", "cpu"] if device == "cpu" else ["--backend", "gles", "--profile", device])]
        with tempfile.TemporaryDirectory() as folder:
            command = [str(glesium), *self.arguments(Path(folder), runs), "--json", *flags]
            report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            return [np.load(f"{folder}/y{index}.npy") for index in range(len(self.ends))], report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glesium", type=Path, help="the built command")
    parser.add_argument("folder", type=Path, help="holds the .tflite files")
    parser.add_argument("--devices", required=True, help="profiles, or cpu, with commas between")
    parser.add_argument("--models", required=True, help="their names, with commas between")
    parser.add_argument("--accuracy", choices=["full", "fast"], default="full")
    parser.add_argument("--inputs", type=int, default=12, help="how many for each model")
    parser.add_argument("--repeat", type=int, default=3, help="runs to time; 0 for none")
    parser.add_argument("--shaders", type=Path, help="a folder for each profile's shaders")
    options = parser.parse_args()

    print("| model | device | error | bound | ms | LiteRT on the CPU, ms | memory, KiB |\n" + "|---" * 7 + "|")
    failures = 0
    for name in options.models.split(","):
        case = Case.of(options.folder / f"{name}.tflite", options.inputs, [])
        for device in options.devices.split(","):
            flags = ["--accuracy", options.accuracy, *["--repeat", str(options.repeat)] * bool(options.repeat)]
            if options.shaders and device != "cpu":
                flags += ["--shaders", str(options.shaders / device)]
            found, report = case.infer(options.glesium, device, flags)
            is_single = report["device"]["precision"]["mantissa_bits"] >= SINGLE_MANTISSA_BITS
            is_narrowed = options.accuracy == "fast" and not case.is_8_bit
            error, bound = case.error(found), case.bound(is_single=is_single and not is_narrowed)
            failures += not error <= bound
            cells = [
                name,
                device,
                case.shown(error) + ("" if error <= bound else ", **wrong**"),
                f"{bound:.3g}",
                f"{report['resident_ms']:.2f}" if options.repeat else "",
                f"{case.milliseconds:.3f}",
                str(report["model_bytes"] // 1024),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
    if failures:
        sys.exit(f"error: {failures} results are further from LiteRT's than their bound")


if __name__ == "__main__":
    main()
