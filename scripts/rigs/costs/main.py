"""Runs a glesium command under a chip's profile, and counts what that chip would execute.

Each draw's fragments and loop trips are measured on llvmpipe, and its shader goes through the chip's real compiler.
"""

import argparse
import dataclasses
import json
import os
from pathlib import Path

import jobs
from count import Cost, Count, count

# For any other profile the compiler is the Adreno's.
DRIVERS = {
    "mali-400": "lima",
    "es2-minimum": "lima",
    "videocore-iv": "vc4",
    "vivante": "etnaviv",
    "es3-minimum": "adreno-es3",
    "native": "adreno-es3",
}
CHIPS = ["mali-400", "videocore-iv", "vivante", "es2-rgba8"]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/rigs/cost", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--profile", action="append", help=f"may be repeated; the default is {', '.join(CHIPS)}")
    add("--multiply-adds", type=float, metavar="N", help="the default is what the command's --json report says")
    add("--count-only", action="store_true", help="skip large draws with loops: quick, but the results are wrong")
    add("--program", action="store_true", help="COMMAND is a program of its own that draws through EGL")
    add("--json", action="store_true", help="print a list with one object for each profile")
    add("--check", action="store_true", help="count the fixed jobs, and compare with the recorded figures")
    add("--record", action="store_true", help="count the fixed jobs, and record their figures")
    add("--models", type=Path, metavar="FOLDER", help="count four published models, and hold them to their limits")
    add("command", nargs=argparse.REMAINDER, metavar="COMMAND", help="as in: matmul a.npy b.npy -o c.npy")
    given = parser.parse_args()
    given.command = given.command[1:] if given.command[:1] == ["--"] else given.command
    if bool(given.command) == bool(given.check or given.record or given.models):
        parser.error("give a command, or else --check, --record or --models")
    return given


def of_glesium(command: list[str], profile: str, count_only: bool) -> tuple[Count, float]:
    """The count, and the multiply-adds that the command reports."""
    command = [os.environ["GLESIUM"], *command, *["--json"] * ("--json" not in command)]
    result = count(command, profile, DRIVERS.get(profile, "adreno"), count_only)
    return result, json.loads(result.output).get("multiply_adds", 0)


def print_table(title: str, result: Count, multiply_adds: float) -> None:
    def row(name: str, cost: Cost) -> None:
        counts = f"{cost.instructions:>16,.0f}{cost.fetches:>16,.0f}{cost.draws:>8}{cost.target_switches:>10}"
        print(f"{name:<58}{counts}  {cost.remarks}".rstrip())

    total = result.total
    print(f"{title:<58}{'instructions':>16}{'fetches':>16}{'draws':>8}{'switches':>10}")
    for name, cost in sorted(result.shaders.items(), key=lambda item: -item[1].instructions):
        row(f"  {name}", cost)
    row("in all", total)
    if multiply_adds:
        shares = f"{total.instructions / multiply_adds:>16.2f}{total.fetches / multiply_adds:>16.2f}"
        rare = f"{total.draws / multiply_adds:>8.0e}{total.target_switches / multiply_adds:>10.0e}"
        print(f"{f'for each of {multiply_adds:,.0f} multiply-adds':<58}{shares}{rare}")
    if total.loop_multiply_adds:
        print(
            f"{'the same in the inner loop of products':<58}{total.loop_instructions / total.loop_multiply_adds:>16.2f}"
        )
    print()


def main() -> None:
    given = arguments()
    if given.check or given.record:
        jobs.run(CHIPS, lambda command, profile: of_glesium(command, profile, True), given.record)
        return
    if given.models:
        jobs.run_models(CHIPS, lambda command, profile: of_glesium(command, profile, True), given.models)
        return
    reports = []
    for profile in given.profile or CHIPS:
        driver = DRIVERS.get(profile, "adreno")
        if given.program:
            result, reported = count(given.command, profile, driver, given.count_only), 0.0
        else:
            result, reported = of_glesium(given.command, profile, given.count_only)
        multiply_adds = given.multiply_adds or reported
        if not given.json:
            print_table(f"{profile}, by {driver}", result, multiply_adds)
        shaders = {name: dataclasses.asdict(cost) for name, cost in result.shaders.items()}
        head = {"profile": profile, "compiler": driver, "multiply_adds": multiply_adds}
        reports.append(head | dataclasses.asdict(result.total) | {"shaders": shaders})
    if given.json:
        print(json.dumps(reports, indent=2))


main()
