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

# The range of each model's inputs. An 8-bit input states its own.
MODELS: dict[str, tuple[float, float] | None] = {
    "ad01_fp32": (-60.0, 10.0),
    "kws_ref_model": None,
    "mobilenet_v1_025_128_u8": None,
    "mobilenet_v1_025_224_f32": (-1.0, 1.0),
    "mobilenet_v2_224_u8": None,
    "pretrainedResnet": (0.0, 255.0),
    "vww_96_float": (0.0, 1.0),
    "vww_96_int8": None,
}
SINGLE_MANTISSA_BITS = 24


def varied_inputs(end: End, limits: tuple[float, float] | None, count: int) -> Values:
    """Seeded patches of several sizes and contrasts, from noise to broad areas."""
    if limits is None:
        codes = np.iinfo(end.dtype)
        limits = (end.step * (codes.min - end.zero_point), end.step * (codes.max - end.zero_point))
    low, high = limits
    # Where zero lies well inside the range, real data gathers around it.
    centre = 0.0 if low < -high / 4 < 0 and high > -low / 4 else (low + high) / 2
    random = np.random.default_rng(1)
    inputs = []
    for index in range(count):
        patch, contrast = (1, 3, 8, 20)[index % 4], (1.0, 0.4, 0.1)[index % 3]
        cells = [np.arange(side) // (patch if axis < 3 else 1) for axis, side in enumerate(end.shape)]
        coarse = random.uniform(low, high, [cell[-1] + 1 for cell in cells])[np.ix_(*cells)]
        mixed = 0.9 * coarse + 0.1 * random.uniform(low, high, end.shape)
        # Rounded as the model holds them, so that no tie sets the two apart.
        inputs.append(end.real(end.stored(centre + contrast * (mixed - centre))))
    return np.stack(inputs)


@dataclass
class Expected:
    """LiteRT's answers for one model."""

    outputs: Values
    step: float
    optimised_steps: float
    milliseconds: float

    @classmethod
    def of(cls, path: Path, inputs: Values) -> "Expected":
        reference, optimised = LiteRt(path, reference=True), LiteRt(path, reference=False)
        outputs, others = (np.concatenate([model.run([x])[0] for x in inputs]) for model in (reference, optimised))
        step = reference.outputs[0].step
        return cls(outputs, step, np.abs(others - outputs).mean() / step if step else 0, optimised.milliseconds())

    def error_and_bound(self, found: Values, *, is_single: bool) -> tuple[float, float]:
        errors = np.abs(found - self.outputs)
        if self.step:
            return errors.mean() / self.step, max(3, 2 * self.optimised_steps) * (1 if is_single else 2)
        return (errors.max(axis=1) / np.abs(self.outputs).max(axis=1)).max(), 1e-4 if is_single else 2e-2


def infer(options: argparse.Namespace, path: Path, inputs: Values, device: str) -> tuple[Values, dict[str, Any]]:
    flags = ["--backend", "cpu"] if device == "cpu" else ["--backend", "gles", "--profile", device]
    flags += ["--accuracy", options.accuracy]
    if options.repeat:
        flags += ["--repeat", str(options.repeat)]
    if options.shaders and device != "cpu":
        flags += ["--shaders", str(options.shaders / device)]
    with tempfile.TemporaryDirectory() as folder:
        x, y = Path(folder, "x.npy"), Path(folder, "y.npy")
        np.save(x, np.concatenate(list(inputs)).astype(np.float32))
        command = [options.glesium, "infer", path, x, "-o", y, "--json", *flags]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        return np.load(y), report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glesium", type=Path, help="the built command")
    parser.add_argument("folder", type=Path, help="holds the .tflite files")
    parser.add_argument("--devices", required=True, help="profiles, or cpu, with commas between")
    parser.add_argument("--models", default=",".join(MODELS), help="their names, with commas between")
    parser.add_argument("--accuracy", choices=["full", "fast"], default="full")
    parser.add_argument("--inputs", type=int, default=12, help="how many for each model")
    parser.add_argument("--repeat", type=int, default=3, help="runs to time; 0 for none")
    parser.add_argument("--shaders", type=Path, help="a folder for each profile's shaders")
    options = parser.parse_args()

    print("| model | device | error | bound | ms | LiteRT on the CPU, ms | memory, KiB |\n" + "|---" * 7 + "|")
    failures = 0
    for name in options.models.split(","):
        path, limits = options.folder / f"{name}.tflite", MODELS[name]
        inputs = varied_inputs(LiteRt(path, reference=True).inputs[0], limits, options.inputs)
        expected = Expected.of(path, inputs)
        for device in options.devices.split(","):
            found, report = infer(options, path, inputs, device)
            is_single = report["device"]["precision"]["mantissa_bits"] >= SINGLE_MANTISSA_BITS
            is_narrowed = options.accuracy == "fast" and not expected.step
            error, bound = expected.error_and_bound(found, is_single=is_single and not is_narrowed)
            failures += not error <= bound
            cells = [
                name,
                device,
                (f"{error:.2f} steps" if expected.step else f"{error:.1e}") + ("" if error <= bound else ", **wrong**"),
                f"{bound:.3g}",
                f"{report['resident_ms']:.2f}" if options.repeat else "",
                f"{expected.milliseconds:.3f}",
                str(report["model_bytes"] // 1024),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
    if failures:
        sys.exit(f"error: {failures} results are further from LiteRT's than their bound")


if __name__ == "__main__":
    main()
