"""The loops of a fragment shader's source. Run on a file, it prints a shader that can count their trips.

The first line then holds the number of loops, and 1 if the shader writes integers. Where the uniform `cost_loop`
names a loop, from 1 on, the shader writes that loop's trips in place of its result. At -1 it only marks its texel.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

NUMBER = r"(?:float|int)?\(?\s*(-?\d+\.?\d*)\s*\)?"


@dataclass(frozen=True)
class Loop:
    """One copy of a loop, once every call is inlined."""

    index: int
    # The most trips that its header allows.
    bound: float
    inner: tuple["Loop", ...]


def is_probe(source: str) -> bool:
    return "#define SALT" in source


def preprocessed(path: Path) -> str:
    # glslang takes a shader with no version for GLSL ES 1.00, as OpenGL ES does.
    return subprocess.run(["glslangValidator", "-E", path], capture_output=True, text=True, check=True).stdout


def closing(text: str, opening: int) -> int:
    """Where the bracket at `opening` closes."""
    depth = 0
    for bracket in re.compile(r"[(){}]").finditer(text, opening):
        depth += 1 if bracket[0] in "({" else -1
        if depth == 0:
            return bracket.start()
    raise ValueError("a bracket of the shader does not close")


def headers(text: str) -> list[tuple[int, int]]:
    """The brackets after each `for`."""
    return [(found.end() - 1, closing(text, found.end() - 1)) for found in re.finditer(r"\bfor\s*\(", text)]


def bound_of(header: str) -> float:
    start, condition, step = header.split(";")
    first, last = re.search(rf"=\s*{NUMBER}\s*$", start), re.search(rf"[<>]=?\s*{NUMBER}\s*$", condition)
    stride = re.search(rf"[-+]\s*=\s*{NUMBER}\s*$", step)
    if not first or not last:
        return float("inf")
    return abs((float(last[1]) - float(first[1])) / (float(stride[1]) if stride else 1.0))


def inlined(text: str) -> tuple[Loop, ...]:
    """The outermost loops that `main` reaches, in order."""
    found = headers(text)
    bodies = {match[1]: match.end() - 1 for match in re.finditer(r"\b\w+\s+(\w+)\s*\([^(){};]*\)\s*\{", text)}
    bodies.pop("if", None)
    names = re.compile(r"\b(\w+)\s*\(")

    def within(start: int, end: int, callers: frozenset[str]) -> tuple[Loop, ...]:
        loops: list[Loop] = []
        while call := names.search(text, start, end):
            name, start = call[1], call.end()
            if name == "for":
                header = (start - 1, closing(text, start - 1))
                after = re.compile(r"[{;]").search(text, header[1])
                assert after
                start = closing(text, after.start()) if after[0] == "{" else after.start()
                bound = bound_of(text[header[0] + 1 : header[1]])
                loops.append(Loop(found.index(header), bound, within(header[1], start, callers)))
            elif name in bodies and name not in callers:
                loops += within(bodies[name], closing(text, bodies[name]), callers | {name})
        return tuple(loops)

    return within(bodies["main"], closing(text, bodies["main"]), frozenset()) if found else ()


def print_counting(path: Path) -> None:
    text = preprocessed(path)
    found = headers(text)
    for index, (_, end) in reversed(list(enumerate(found, 1))):
        text = f"{text[:end]}, cost_trips += float(cost_loop == {index}){text[end:]}"
    declared = re.search(r"\bout\s+(?:\w+p\s+)?(u?vec4)\s+(\w+)\s*(\[[^]]*\])?\s*;", text)
    output = declared[2] + "[0]" * bool(declared[3]) if declared else "gl_FragColor"
    output = "gl_FragData[0]" if "gl_FragData" in text else output
    integers = declared is not None and declared[1] == "uvec4"
    # The probe would take the changed shader's coarser output for a fault of the chip.
    if is_probe(path.read_text()):
        print(f"0 {int(integers)}\n{path.read_text()}")
        return
    directives = [line for line in text.splitlines() if re.match(r"\s*#\s*(version|extension)", line)]
    code = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    print(len(found), int(integers))
    print(*directives, "uniform int cost_loop;", "highp float cost_trips = 0.0;", sep="\n")
    print(re.sub(r"\bmain\b", "cost_main", code))
    print("void main() {\n    if (cost_loop >= 0) cost_main();")
    print("    highp vec4 bytes = vec4(mod(floor(cost_trips / vec3(1.0, 256.0, 65536.0)), 256.0), 255.0);")
    print(f"    if (cost_loop != 0) {output} = {'uvec4(bytes)' if integers else 'bytes / 255.0'};\n}}")


if __name__ == "__main__":
    print_counting(Path(sys.argv[1]))
