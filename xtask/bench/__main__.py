"""Times roughfit beside its peers. Run it through `cargo xtask bench`."""

import importlib
import os
import platform
import sys
import warnings
from importlib.metadata import version
from pathlib import Path

from .timing import Section, cpu, geometric_mean

#: Each group is a function of the module named here.
GROUPS = {
    "shapes": "signatures",
    "avx2": "signatures",
    "sweep": "signatures",
    "windows": "windows",
    "algebra": "algebra",
    "simulation": "simulation",
    "equations": "equations",
    "expectations": "expectations",
    "schemes": "schemes",
    "regression": "regression",
    "solvers": "solvers",
    "paper": "regression",
    "kernels": "kernels",
    "series": "series",
    "files": "files",
    "interfaces": "interfaces",
    "limits": "limits",
    "growth": "growth",
}
PEERS = [
    "pysiglib",
    "iisignature",
    "numba",
    "diffrax",
    "stochastic-rs",
    "scikit-learn",
    "scipy",
    "pandas",
    "pyarrow",
    "aeon",
]
TARGETS = {
    "Signature, f64": 5,
    "Signature, f32": 5,
    "Log signature, f64": 5,
    "Log signature, f32": 5,
    "Gradient": 4,
    "Sliding windows": 10,
    "Simulation, against numba": 3,
    "Simulation, against diffrax": 15,
    "Equations with functions": 8,
    "Jumps and rough volatility": 4,
    "Expectations": 100,
    "Least squares": 3,
    "Ridge by leave-one-out": 5,
    "Both of the paper's tables": 15,
    "Gram matrices": 5,
    "The default model": 2,
}


def machine() -> str:
    fields = cpu()
    flags = fields.get("flags", "").split()
    vectors = (
        " with AVX-512"
        if "avx512f" in flags
        else " with AVX2 and no AVX-512"
        if "avx2" in flags
        else ""
    )
    return f"{os.cpu_count()} cores of {fields.get('model name', platform.machine())}{vectors}"


def summaries(sections: list[Section]) -> list[Section]:
    text = (
        f"Written by `cargo xtask bench` on {machine()}.\nBoth sides get all cores and the same "
        "inputs, and outputs are compared wherever they should agree.\nThe sides then take turns, "
        "and each one's least time counts. roughfit is called through its Python\npackage unless "
        "a row says otherwise. Plans and compiled code are warm on both sides. "
        "[Where the\ntime goes](architecture.md#where-the-time-goes) explains the poor rows.\n\n"
        f"Peers: {', '.join(f'{peer} {version(peer)}' for peer in PEERS)}."
    )
    header = ["Feature", "Times as fast (geometric mean)", "Least"]
    main = Section("The main features", text, [*header, "Target"])
    rest = Section("All other features", "The target is 2x.", header)
    features: dict[str, list[float]] = {}
    for section in sections:
        for feature, ratios in section.ratios.items():
            features.setdefault(feature, []).extend(ratios)
    for feature, ratios in features.items():
        cells = feature, f"{geometric_mean(ratios):.1f}x", f"{min(ratios):.1f}x"
        if feature in TARGETS:
            main.add(*cells, f"{TARGETS[feature]}x")
        else:
            rest.add(*cells)
    return [main, rest]


def main(chosen: list[str]) -> None:
    warnings.simplefilter("ignore")  # the peers have much to say
    if unknown := set(chosen) - set(GROUPS):
        raise SystemExit(f"no group {unknown.pop()}; the groups are {', '.join(GROUPS)}")
    sections: list[Section] = []
    for group in chosen or GROUPS:
        sections += getattr(importlib.import_module(f".{GROUPS[group]}", __package__), group)()
    page = "\n".join(section.markdown() for section in summaries(sections) + sections)
    if not chosen:
        staged = Path("docs/performance.md.new")
        staged.write_text(f"# Performance\n\n{page}", encoding="utf-8")
        staged.replace("docs/performance.md")


if __name__ == "__main__":
    main(sys.argv[1:])
