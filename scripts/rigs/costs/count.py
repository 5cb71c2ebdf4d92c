"""Traces a command, and prices each of its draws by a real compiler's listing."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import listings
import loops

HERE = Path(__file__).parent
# Under `count_only`, a draw with loops is carried out only if it is no larger than those of the probe.
SMALL_DRAW = 256


@dataclass
class Cost:
    """What one shader executed, or all of them."""

    instructions: float = 0
    fetches: float = 0
    draws: int = 0
    target_switches: int = 0
    # Within the loops of products, and the multiply-adds that those shaders state.
    loop_instructions: float = 0
    loop_multiply_adds: float = 0
    # What the compiler said of the shader.
    remarks: str = ""

    def add(self, other: "Cost") -> None:
        for name in vars(self).keys() - {"remarks"}:
            setattr(self, name, getattr(self, name) + getattr(other, name))


@dataclass
class Count:
    output: str
    shaders: dict[str, Cost] = field(default_factory=dict)
    total: Cost = field(default_factory=Cost)


def flattened(nest: tuple[loops.Loop, ...]) -> list[loops.Loop]:
    return [each for loop in nest for each in (loop, *flattened(loop.inner))]


class Shader:
    def __init__(self, path: Path, listing: listings.Listing, remarks: str) -> None:
        source = path.read_text()
        named = re.search(r"^// (\S+)$", source, re.MULTILINE)
        stated = re.search(r"#define MULTIPLY_ADDS (\d+)", source)
        self.name = named[1] if named else f"shader-{path.stem}"
        self.multiply_adds, self.listing, self.remarks = int(stated[1]) if stated else 0, listing, remarks
        written = flattened(loops.inlined(loops.preprocessed(path))) if listing.loops else []
        if len(written) < len(listing.loops):
            raise SystemExit(
                f"error: {self.name} has {len(written)} `for` loops, and {len(listing.loops)} when compiled"
            )
        self.copies = Counter(loop.index for loop in written)
        # A compiler unrolls the loops with the lowest bounds.
        by_bound = sorted(range(len(written)), key=lambda at: -written[at].bound)
        kept = [written[at].index for at in sorted(by_bound[: len(listing.loops)])]
        self.loops = list(zip(sorted(listing.loops.items()), kept, strict=True))

    def cost(self, fragments: float, trips: list[float]) -> Cost:
        cost, runs = Cost(draws=1), [1.0] * len(self.listing.lines)
        # An inner loop comes later, and its trips are those of the whole fragment.
        for (first, last), index in self.loops:
            runs[first : last + 1] = [trips[index] / self.copies[index]] * (last + 1 - first)
        for (slots, fetches), times in zip(self.listing.lines, runs, strict=True):
            cost.instructions += fragments * times * slots
            cost.fetches += fragments * times * fetches
        if self.multiply_adds and self.loops:
            (first, last), index = self.loops[0]
            body = sum(slots for slots, _ in self.listing.lines[first : last + 1])
            cost.loop_instructions = fragments * trips[index] * body
            cost.loop_multiply_adds = fragments * trips[index] * self.multiply_adds
        return cost


def compiled(folder: Path, driver: str) -> dict[str, Shader]:
    """Each program of a folder, by its number."""
    command: list[str | Path] = [HERE.parent / "compilers", "--driver", driver, "--listings", folder / "log", folder]
    verdicts = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if verdicts.returncode != 0:
        raise SystemExit(verdicts.stdout)
    parts = re.split(r"^(\d+)\trenderer\t", (folder / "log").read_text(errors="replace"), flags=re.MULTILINE)[1:]
    texts, shaders = dict(zip(parts[::2], parts[1::2], strict=True)), {}
    for number, total, remarks in re.findall(rf"^{driver} +(\d+) +([\d.]+) *(.*)$", verdicts.stdout, re.MULTILINE):
        listing = listings.read(driver, texts[number], float(total))
        shaders[number] = Shader(folder / f"{number}.frag", listing, remarks.strip())
    return shaders


def traced(command: list[str], profile: str, folder: Path, count_only: bool) -> tuple[str, list[list[str]]]:
    """The command's output, and its draws but for the probe's and each shader's known-answer draw."""
    settings = {
        "GLESIUM_BACKEND": "gles",
        "GLESIUM_PROFILE": profile,
        "COST_FOLDER": str(folder),
        "COST_INSTRUMENT": shlex.join([sys.executable, "-B", "-S", str(HERE / "loops.py")]),
        "COST_LARGEST": str(SMALL_DRAW) if count_only else "inf",
        "LD_LIBRARY_PATH": os.environ["COST_TRACER"],
    }
    run = subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, errors="replace", check=False)
    if run.returncode != 0:
        raise SystemExit(f"error: the command failed with status {run.returncode}")
    sources = {path.stem: path.read_text() for path in folder.glob("*.frag")}
    log, seen, draws = folder / "draws", set(), []
    for draw in map(str.split, log.read_text().splitlines() if log.exists() else []):
        is_trial = draw[0] not in seen and draw[2] == "1"
        seen.add(draw[0])
        if not is_trial and not loops.is_probe(sources[draw[0]]):
            draws.append(draw)
    if not draws:
        raise SystemExit("error: the command drew nothing")
    for number in sources.keys() - {draw[0] for draw in draws}:
        (folder / f"{number}.frag").unlink()
    return run.stdout, draws


def count(command: list[str], profile: str, driver: str, count_only: bool) -> Count:
    with tempfile.TemporaryDirectory() as name:
        output, draws = traced(command, profile, Path(name), count_only)
        shaders = compiled(Path(name), driver)
    result, last_target = Count(output), ""
    # Variants of one shader get a number after its name.
    alike: Counter[str] = Counter()
    for number in sorted(shaders, key=int):
        name = shaders[number].name
        alike[name] += 1
        shaders[number].name += f".{alike[name]}" * (alike[name] > 1)
    for number, target, fragments, *trips in draws:
        shader = shaders[number]
        cost = shader.cost(float(fragments), list(map(float, trips)))
        cost.target_switches, last_target = int(target != last_target), target
        result.shaders.setdefault(shader.name, Cost(remarks=shader.remarks)).add(cost)
        result.total.add(cost)
    return result
