"""Runs every published model, holds it to LiteRT, and prints the table of docs/models.md."""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import Case
from published import MODELS

SINGLES = ["cpu", "native", "es2-rgba8"]
# Their shaders go to the real compilers. The Mali's are compiled as its instructions are counted.
OTHER_CHIPS = ["videocore-iv", "vivante"]
# These miss the usual bound. docs/models.md says why, and they are held to what it states.
EXCEPTIONS = {"nmp": 2e-4, "selfie_segmentation_landscape": 2e-4, "ssd_mobilenet_v1_u8": 5e-2}
COST = Path(__file__).parent.parent / "rigs" / "cost"


def gather(shaders: Path, pool: Path) -> None:
    """Models share most programs, which are then compiled once."""
    pool.mkdir(parents=True, exist_ok=True)
    for fragment in shaders.glob("*.frag"):
        vertex = fragment.with_suffix(".vert")
        name = f"{fragment.stem[:40]}-{hashlib.sha256(fragment.read_bytes() + vertex.read_bytes()).hexdigest()[:8]}"
        for source in (fragment, vertex):
            shutil.copy(source, pool / f"{name}{source.suffix}")


def row(case: Case, glesium: Path, pools: Path) -> tuple[list[str], bool]:
    """Its cells, and whether it is within its bound."""
    errors = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for device in SINGLES:
            errors[device] = case.error(case.infer(glesium, device, ["--shaders", str(folder / device)])[0])
        found, report = case.infer(glesium, "mali-400", ["--layers"])
        for device in OTHER_CHIPS:
            case.infer(glesium, device, ["--shaders", str(folder / device)], runs=1)
        for device in ["es2-rgba8", *OTHER_CHIPS]:
            gather(folder / device, pools / device)
        command = [str(COST), "--profile", "mali-400", "--count-only", "--json", *case.arguments(folder, runs=1)]
        (cost,) = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    is_right = all(error <= EXCEPTIONS.get(case.path.stem, case.bound(is_single=True)) for error in errors.values())
    cells = [
        f"`{case.path.stem}`",
        case.shown(max(errors.values())) + ("" if is_right else f", **wrong**: {errors}"),
        case.shown(case.optimised_error),
        case.shown(case.error(found)),
        str(sum(layer["draws"] for layer in report["layers"])),
        f"{report['model_bytes'] / 2**20:.1f}",
        f"{cost['multiply_adds'] / 1e6:.3g}",
        f"{cost['instructions'] / 1e6:.1f}",
    ]
    return cells, is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glesium", type=Path, help="the built command")
    parser.add_argument("folder", type=Path, help="holds the .tflite files, and photos as .png")
    parser.add_argument("shaders", type=Path, help="gets a folder for each profile's shaders")
    parser.add_argument("models", nargs="*", default=list(MODELS))
    options, wrong = parser.parse_args(), []
    heads = ["model", "error", "LiteRT's fast kernels", "`mali-400`", "draws", "MiB", "multiply-adds", "instructions"]
    print(f"| {' | '.join(heads)} |\n" + "|---" * len(heads) + "|")
    for name in options.models:
        case = Case.of(options.folder / f"{name}.tflite", 8, sorted(options.folder.glob("*.png")))
        cells, is_right = row(case, options.glesium, options.shaders)
        print(f"| {' | '.join(cells)} |", flush=True)
        wrong += [name] * (not is_right)
    if wrong:
        sys.exit(f"error: further from LiteRT than their bounds: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
