"""Times roughfit beside its peers. Run it through `cargo xtask bench`."""

import importlib
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

from .timing import Section, geometric_mean

#: Each group is a function of the module named here.
GROUPS = {
    "shapes": "signatures",
    "sweep": "signatures",
    "windows": "windows",
    "algebra": "algebra",
    "simulation": "simulation",
    "schemes": "schemes",
    "regression": "regression",
    "solvers": "solvers",
    "paper": "regression",
    "kernels": "kernels",
    "series": "series",
    "files": "files",
}
PEERS = ["pysiglib", "iisignature", "numba", "diffrax", "scikit-learn", "scipy", "pandas", "pyarrow", "aeon"]


def machine() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    fields = {
        key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)
    }
    flags = fields.get("flags", "").split()
    vectors = " with AVX-512" if "avx512f" in flags else " with AVX2" if "avx2" in flags else ""
    return f"{os.cpu_count()} cores of {fields.get('model name', platform.machine())}{vectors}"


def summary(sections: list[Section]) -> Section:
    text = (
        f"Written by `cargo xtask bench` on {machine()}. Both sides get all cores and the same\n"
        "inputs, and their outputs are compared. They then take turns, and each one's least "
        "time counts.\n"
        "roughfit is called through its Python package, so the ratios include that overhead. "
        "Plans and\n"
        "compiled code are warm on both sides.\n\n"
        f"Peers: {', '.join(f'{peer} {version(peer)}' for peer in PEERS)}."
    )
    table = Section("Summary", text, ["Feature", "Times as fast (geometric mean)", "Least"])
    for section in sections:
        for feature, ratios in section.ratios.items():
            table.add(feature, f"{geometric_mean(ratios):.1f}x", f"{min(ratios):.1f}x")
    return table


def main(chosen: list[str]) -> None:
    if unknown := set(chosen) - set(GROUPS):
        raise SystemExit(f"no group {unknown.pop()}; the groups are {', '.join(GROUPS)}")
    sections: list[Section] = []
    for group in chosen or GROUPS:
        sections += getattr(importlib.import_module(f".{GROUPS[group]}", __package__), group)()
    page = "\n".join(section.markdown() for section in [summary(sections), *sections])
    if not chosen:
        staged = Path("docs/performance.md.new")
        staged.write_text(f"# Performance\n\n{page}", encoding="utf-8")
        staged.replace("docs/performance.md")


main(sys.argv[1:])
