"""Prints the share of their multipliers' peak that llvm-mca predicts for the Arm64 inner loops.

usage: arm_loops.py [--show] [--clang PROGRAM] [WORD]

WORD picks among the loops, and --show prints their instructions. The peak is the predicted rate of
the loop's own multiplying instruction with nothing in its way. Caches are not modelled.
"""

from __future__ import annotations

import argparse
import functools
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROCESSORS = ["cortex-a55", "neoverse-n1"]
COMPILERS = {
    "gcc": ["aarch64-linux-gnu-gcc"],
    "clang": ["clang", "--target=aarch64-linux-gnu"],
}
FLAGS = ["-std=c11", "-O2", "-DNDEBUG", "-ffp-contract=off", "-fno-math-errno"]
TURNS = 200

# A label, a file in src/backends/cpu, a function in it, and the instructions that multiply.
LOOPS = [
    ("f32 product, 3 vectors", "f32/kernels/neon.c", "large_tiles_3", "fmla"),
    ("f32 product, 2 vectors", "f32/kernels/neon.c", "large_tiles_2", "fmla"),
    ("f32 product, 1 vector", "f32/kernels/neon.c", "large_tiles_1", "fmla"),
    ("f32 product, 1 pixel", "f32/kernels/neon.c", "single_tiles_3", "fmla"),
    ("f32 depthwise 3x3", "f32/kernels/neon.c", "depthwise_3_by_1", "fmla"),
    ("f32 depthwise 3x3, stride 2", "f32/kernels/neon.c", "depthwise_3_by_2", "fmla"),
    ("f32 depthwise 5x5", "f32/kernels/neon.c", "depthwise_5_by_1", "fmla"),
    ("f32 depthwise 5x5, stride 2", "f32/kernels/neon.c", "depthwise_5_by_2", "fmla"),
    ("f16 product, 3 vectors", "f16/kernels/neon.c", "large_tiles_3", "fmla"),
    ("f16 product, 2 vectors", "f16/kernels/neon.c", "large_tiles_2", "fmla"),
    ("f16 product, 1 vector", "f16/kernels/neon.c", "large_tiles_1", "fmla"),
    ("f16 product, 1 pixel", "f16/kernels/neon.c", "single_tiles_3", "fmla"),
    ("f16 depthwise 3x3", "f16/kernels/neon.c", "depthwise_3_by_1", "fmla"),
    ("f16 depthwise 3x3, stride 2", "f16/kernels/neon.c", "depthwise_3_by_2", "fmla"),
    ("f16 depthwise 5x5", "f16/kernels/neon.c", "depthwise_5_by_1", "fmla"),
    ("f16 depthwise 5x5, stride 2", "f16/kernels/neon.c", "depthwise_5_by_2", "fmla"),
    ("q8 dotprod product, 4 vectors", "q8/engines/dotprod.c", "shared_4", "sdot"),
    ("q8 dotprod product, 2 vectors", "q8/engines/dotprod.c", "shared_2", "sdot"),
    ("q8 dotprod matrix by vector", "q8/engines/dotprod.c", "single_4", "sdot"),
    ("q8 dotprod depthwise, buffered", "q8/engines/dotprod.c", "each_4", "sdot"),
    ("q8 neon product, 4 vectors", "q8/engines/neon.c", "shared_4", "smull2?|smlal2?"),
    ("q8 neon depthwise", "q8/engines/neon.c", "each_4", "smull2?|smlal2?"),
]


@functools.cache
def assembly(compiler: str, file: str) -> str:
    includes = [f"-I{ROOT / folder}" for folder in ("src", "include")]
    source = str(ROOT / "src/backends/cpu" / file)
    command = [*COMPILERS[compiler], *FLAGS, *includes, "-S", "-o-", source]
    return subprocess.check_output(command, text=True)


def multiplies(loop: list[str], mnemonics: str) -> list[str]:
    return [line for line in loop if re.fullmatch(mnemonics, line.split()[0])]


def inner_loop(text: str, function: str, mnemonics: str) -> list[str]:
    """Of the function's loops without a branch inside, the one that multiplies most."""
    body = re.search(rf"^{function}(\.[\w.]+)?:.*?^\t\.size", text, re.MULTILINE | re.DOTALL)
    if not body:
        raise SystemExit(f"there is no function {function}")
    loops: list[list[str]] = []
    block: list[str] = []
    label = ""
    for raw in body[0].splitlines():
        line = raw.partition("//")[0].strip()
        if line.endswith(":"):
            label, block = line[:-1], []
        elif re.match(r"(b\.?\w\w|b|[ct]bn?z)\s+(.*\s)?\.L", line):
            if line.split()[-1] == label:
                loops.append([*block, line])
            label = ""
        elif line and line[0] not in ".#":
            block.append(line)
    best = max(loops, key=lambda loop: len(multiplies(loop, mnemonics)), default=[])
    if not multiplies(best, mnemonics):
        raise SystemExit(f"{function} has no plain loop with {mnemonics}")
    return best


def cycles(processor: str, loop: list[str]) -> float:
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={processor}", f"-iterations={TURNS}"]
    report = subprocess.check_output(command, input="\n".join(loop), text=True)
    return int(report.partition("Total Cycles:")[2].split()[0]) / TURNS


def share_of_peak(processor: str, loop: list[str], mnemonics: str) -> float:
    found = multiplies(loop, mnemonics)
    unhindered = re.sub(r"\bv\d+", "v0", found[0])
    alone = [unhindered.replace("v0", f"v{register}", 1) for register in range(1, 25)]
    return cycles(processor, alone) / len(alone) * len(found) / cycles(processor, loop)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--clang", default="clang")
    parser.add_argument("word", nargs="?", default="")
    arguments = parser.parse_args()
    COMPILERS["clang"][0] = arguments.clang
    subprocess.run([ROOT / "scripts/ensure-packages", "arm", "arm-loops"], check=True)
    columns = [(processor, compiler) for processor in PROCESSORS for compiler in COMPILERS]
    print("| Loop |", " | ".join(", ".join(column) for column in columns), "|")
    print("| --- |" + " ---: |" * len(columns))
    for label, file, function, mnemonics in LOOPS:
        if arguments.word not in label:
            continue
        loops = {name: inner_loop(assembly(name, file), function, mnemonics) for name in COMPILERS}
        shares = [share_of_peak(processor, loops[name], mnemonics) for processor, name in columns]
        print(f"| {label} |", " | ".join(f"{share:.0%}" for share in shares), "|", flush=True)
        if arguments.show:
            for name, loop in loops.items():
                print(f"{name}:", *loop, sep="\n  ")


if __name__ == "__main__":
    main()
