"""Reads a real compiler's listing of a fragment shader: its instructions, its fetches and its loops."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Listing:
    # The slots and the fetches of each line.
    lines: list[tuple[float, int]] = field(default_factory=list)
    # The last line of each loop, by its first.
    loops: dict[int, int] = field(default_factory=dict)

    def jump_back(self, first: int, last: int) -> None:
        self.loops[first] = max(last, self.loops.get(first, last))


def lima(text: str, _: float) -> Listing:
    listing, starts = Listing(), dict[int, int]()
    pieces = re.split(r"^\d+ \(@ *(\d+)\):", text, flags=re.MULTILINE)[1:]
    for word, instruction in zip(map(int, pieces[::2]), pieces[1::2], strict=True):
        if word == 0:
            listing, starts = Listing(), {}
        starts[word] = len(listing.lines)
        listing.lines.append((1, instruction.count("texld ")))
        branch = re.search(r"\bbranch(?:\.\w+ \S+ \S+)? (\d+)", instruction)
        if branch and int(branch[1]) in starts:
            listing.jump_back(starts[int(branch[1])], starts[word])
    return listing


def vc4(text: str, _: float) -> Listing:
    listing = Listing()
    for index, line in enumerate(re.split(r"FRAGMENT prog \S+ QPU:\n", text)[-1].split("\n\n")[0].splitlines()):
        listing.lines.append((1, line.count("load_tmu")))
        # Three delay slots follow a branch.
        if branch := re.search(r"branch\S* (-\d+)", line):
            listing.jump_back(index + 4 + int(branch[1]) // 8, index + 3)
    return listing


def adreno(text: str, _: float) -> Listing:
    listing, labels = Listing(), {}
    code = re.split(r"Native code for unnamed FRAG shader GLSL.*\n", text)[-1]
    for line in code.replace("MESA: info: ", "").splitlines():
        if line.startswith(("@", ";")):
            continue
        if label := re.fullmatch(r"(l\d+):", line):
            labels[label[1]] = len(listing.lines)
            continue
        jump = re.search(r"#(l\d+)", line)
        if jump and jump[1] in labels:
            listing.jump_back(labels[jump[1]], len(listing.lines))
        slots = 1 + sum(map(int, re.findall(r"\((?:rpt|nop)(\d+)\)", line)))
        if re.search(r"\bend\b", line):
            break
        listing.lines.append((slots, len(re.findall(r"\bi?sam[lb]?\b", line))))
    return listing


def etnaviv(text: str, total: float) -> Listing:
    """Only NIR is printed, so each line takes an equal share of the driver's total."""
    listing, opened = Listing(), []
    code = text.split("shader: MESA_SHADER_FRAGMENT")[-1].split("impl main")[1].split("\n}")[0]
    for line in map(str.strip, code.splitlines()):
        if line.startswith(("loop {", "if ")):
            opened.append(len(listing.lines) if line == "loop {" else -1)
        elif line == "}" and (first := opened.pop()) >= 0:
            listing.lines.append((1, 0))
            listing.jump_back(first, len(listing.lines) - 1)
        is_free = re.search(r"= (load_const|undefined|phi|deref|intrinsic load|vec\d|mov|fneg|fabs|fsat)", line)
        if line.startswith(("vec", "if ")) and not is_free:
            listing.lines.append((1, len(re.findall(r"\)t(ex|x[bfl]) ", line))))
    listing.lines = [(total / len(listing.lines), fetches) for _, fetches in listing.lines]
    return listing


READERS: dict[str, Callable[[str, float], Listing]] = {
    "lima": lima,
    "vc4": vc4,
    "etnaviv": etnaviv,
    "adreno": adreno,
    "adreno-es3": adreno,
}


def read(driver: str, text: str, total: float) -> Listing:
    """`total` is the instructions that the driver reported."""
    listing = READERS[driver](text, total)
    found = sum(slots for slots, _ in listing.lines)
    if listing.lines and abs(found - total) > 0.5:
        raise SystemExit(f"error: {driver} reported {total} instructions, and its listing was read as {found}")
    return listing
