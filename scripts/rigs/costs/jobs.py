"""The fixed jobs whose counts are recorded, so that a change that costs a low-end chip is noticed."""

import csv
import json
import math
import random
import struct
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

from count import Count

RECORDED = Path(__file__).parent / "recorded.tsv"
SLACK = 1.1
# Each array is named after its shape.
JOBS = {
    "product-unorm8": "matmul 1024x1024.npy 1024x1024.npy --storage unorm8",
    "product-fixed16": "matmul 1024x1024.npy 1024x1024.npy --storage fixed16",
    "product-rgba8": "matmul 1024x1024.npy 1024x1024.npy",
    "product-fast": "matmul 1024x1024.npy 1024x1024.npy --accuracy fast",
    "layer-unorm8": "linear 1024x1024.npy 1024.npy --storage-a unorm8 --activation relu",
    "sum": "reduce sum 256x256.npy",
    "scan": "scan 65536.npy",
    "blur": "blur 1280x720.png --sigma 2",
    "warp": "warp 1280x720.png --matrix=0.8,0.6,9,-0.6,0.8,9 --size 1280x720",
}
COLUMNS = ["job", "profile", "instructions", "fetches", "draws", "target switches", "inner loop", "whole"]
# A product's limits: its inner loop's instructions for each multiply-add, on each chip in turn.
INNER_LOOPS: dict[str, list[float]] = {
    "product-unorm8": [2, 6, 2, 5.5],
    "product-fixed16": [4, 12, 3.5, 9],
    "product-rgba8": [20, 70, 20, 30],
}
MOST_OVERHEAD = 1.5
# A model's input and accuracy, its limit of instructions for each multiply-add on each chip in turn, and that of draws.
MODELS: dict[str, tuple[str, str, list[float], int]] = {
    "mobilenet_v2_224_u8": ("224x224x3", "full", [1.0, 3.6, 1.0, 3.0], 600),
    "mobilenet_v1_025_128_u8": ("128x128x3", "full", [1.2, 4.2, 1.2, 3.5], 120),
    "mobilenet_v1_025_224_f32": ("224x224x3", "fast", [5, 15, 5, 12], 200),
    "vww_96_float": ("96x96x3", "fast", [5, 15, 5, 12], 200),
}


def write_array(path: Path) -> None:
    shape = [int(side) for side in path.stem.split("x")]
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {tuple(shape)}}}".ljust(117) + "\n"
    numbers = random.Random(1)
    row = struct.pack(f"<{shape[-1]}f", *(numbers.uniform(-1, 1) for _ in range(shape[-1])))
    rows = math.prod(shape[:-1])
    path.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + row * rows)


def write_picture(path: Path) -> None:
    """Black RGBA, whose name gives its width and height."""
    width, height = map(int, path.stem.split("x"))
    head, rows = struct.pack(">2I5B", width, height, 8, 6, 0, 0, 0), zlib.compress(bytes((4 * width + 1) * height))
    chunks = [b"IHDR" + head, b"IDAT" + rows, b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def misses(job: str, chip: int, result: Count, inner: float, whole: float) -> list[str]:
    """The limits of a product that it is past."""
    if job not in INNER_LOOPS:
        return []
    # Fragments times trips must come to the product's own size, or the rig is counting wrongly.
    if result.total.loop_multiply_adds != 1024**3:
        return [f"its loops were counted as {result.total.loop_multiply_adds:.0f} multiply-adds"]
    found = [f"its inner loop takes {inner:.2f}"] * (inner > INNER_LOOPS[job][chip])
    found += [f"it costs {whole / inner:.2f} times its inner loop"] * (whole > MOST_OVERHEAD * inner)
    for name, cost in result.shaders.items():
        spills = "spills" in cost.remarks and " 0:0 " not in cost.remarks
        if "-fixed-" in name and (spills or "1 threads" in cost.remarks):
            found.append(f"{name} has {cost.remarks}")
    return found


def run(profiles: list[str], count: Callable[[list[str], str], tuple[Count, float]], record: bool) -> None:
    rows, complaints = [COLUMNS], []
    with tempfile.TemporaryDirectory() as folder:
        for job, line in JOBS.items():
            suffix, write = (".png", write_picture) if ".png" in line else (".npy", write_array)
            command = [f"{folder}/{word}" if word.endswith(suffix) else word for word in line.split()]
            for word in command:
                if word.endswith(suffix) and not Path(word).exists():
                    write(Path(word))
            for chip, profile in enumerate(profiles):
                result, multiply_adds = count([*command, "-o", f"{folder}/result{suffix}"], profile)
                total = result.total
                inner = total.loop_instructions / (total.loop_multiply_adds or 1)
                whole = total.instructions / multiply_adds if multiply_adds else 0
                counts = [total.instructions, total.fetches, total.draws, total.target_switches]
                rows.append([job, profile, *(f"{each:.0f}" for each in counts), f"{inner:.2f}", f"{whole:.2f}"])
                print(*rows[-1], sep="\t", flush=True)
                complaints += [f"{job} on {profile}: {miss}" for miss in misses(job, chip, result, inner, whole)]
    if record:
        RECORDED.write_text("".join("\t".join(row) + "\n" for row in rows))
    recorded = {tuple(row[:2]): row[2:] for row in csv.reader(RECORDED.read_text().splitlines(), delimiter="\t")}
    for job, profile, *figures in rows[1:]:
        for column, now, before in zip(COLUMNS[2:], figures, recorded.get((job, profile), ["0"] * 6), strict=True):
            # A gain must be recorded too, or it could be lost again unnoticed.
            if not float(before) / SLACK <= float(now) <= float(before) * SLACK:
                complaints.append(f"{job} on {profile}: {column} went from {before} to {now}")
    if complaints:
        remedy = "If a change of the recorded figures is meant, run: scripts/rigs/cost --record"
        raise SystemExit("\n".join([*complaints, remedy]))


def run_models(profiles: list[str], count: Callable[[list[str], str], tuple[Count, float]], models: Path) -> None:
    """Holds published models to their limits, and the fetches that `infer --layers` reports to the counted ones."""
    complaints = []
    print("model", "profile", "instructions", "fetches", "draws", "target switches", sep="\t")
    with tempfile.TemporaryDirectory() as folder:
        for name, (shape, accuracy, limits, most_draws) in MODELS.items():
            write_array(Path(folder, f"{shape}.npy"))
            command = ["infer", str(models / f"{name}.tflite"), f"{folder}/{shape}.npy", "--accuracy", accuracy]
            for profile, limit in zip(profiles, limits, strict=True):
                # With --layers the model runs twice.
                result, multiply_adds = count([*command, "--layers", "-o", f"{folder}/result.npy"], profile)
                total = result.total
                each, fetches = total.instructions / 2 / multiply_adds, total.fetches / 2
                shares = f"{each:.2f}\t{fetches / multiply_adds:.2f}"
                print(name, profile, shares, total.draws // 2, total.target_switches // 2, sep="\t", flush=True)
                reported = sum(layer["fetches"] for layer in json.loads(result.output)["layers"])
                misses = [f"{each:.2f} instructions, past {limit}"] * (each > limit)
                misses += [f"{total.draws // 2} draws, past {most_draws}"] * (total.draws > 2 * most_draws)
                misses += [f"{fetches:.0f} fetches, not {reported}"] * (not 0.95 < reported / fetches < 1.05)
                complaints += [f"{name} on {profile} takes {miss}" for miss in misses]
    if complaints:
        raise SystemExit("\n".join(complaints))
