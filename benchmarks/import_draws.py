"""Importing a million values, beside pandas reading the same files. Each time is the best of several.

`read_draws` is timed in this process. The whole command also starts Python, computes the diagnostics and writes the
table. It has two peers, each a new Python: one only reads with pandas, and one does the whole job with ArviZ too.
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorsheet.files.draws import read_draws

CHAINS, DRAWS, QUANTITIES = 4, 12_500, 20
READ = "import pandas, sys; tables = [pandas.read_csv(file, **{options}) for file in sys.argv[2:]]"
DIAGNOSE_AND_WRITE = f"""
from arviz_stats.base import array_stats as stats
if tables[0].shape[1] == 2:
    tables = [pandas.DataFrame(table[1].to_numpy().reshape({QUANTITIES}, -1).T) for table in tables]
table = pandas.concat(tables).iloc[:, -{QUANTITIES}:]
chains = table.to_numpy().T.reshape({QUANTITIES}, {CHAINS}, -1)
stats.rhat(chains), stats.ess(chains, method="bulk"), stats.ess(chains, method="tail", prob=0.05), stats.mcse(chains)
table.to_csv(sys.argv[1], index=False)
"""


def best(job: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(job, number=1, repeat=repeats))


def cases(folder: Path) -> dict[str, tuple[list[Path], list[Path], dict[str, Any]]]:
    """For each format: the files to import, those that pandas reads, and the options that it needs."""
    values = np.random.default_rng(1).normal(size=(CHAINS * DRAWS, QUANTITIES))
    table = pd.DataFrame(values, columns=[f"beta.{at}" for at in range(1, QUANTITIES + 1)])
    full, from_r, european, index = (folder / name for name in ("full.csv", "r.csv", "eu.csv", "CODAindex.txt"))
    table.to_csv(full, index=False)
    table.rename(index=lambda row: f'"{row + 1}"').to_csv(from_r, float_format="%.15g", quotechar="'")
    table.to_csv(european, index=False, sep=";", decimal=",", float_format="%.6g")
    labelled = folder / "labelled.csv"
    table.rename(index="result.{}".format).to_csv(labelled)
    index.write_text("".join(f"{name} {at * DRAWS + 1} {(at + 1) * DRAWS}\n" for at, name in enumerate(table)))
    stan, coda = ([folder / name.format(at + 1) for at in range(CHAINS)] for name in ("s{}.csv", "CODAchain{}.txt"))
    for at in range(CHAINS):
        chain = table[at * DRAWS : (at + 1) * DRAWS]
        rows = chain.to_csv(index=False, float_format="%.6g", lineterminator="\n")
        stan[at].write_text(f"# stan_version_major = 2\n# num_samples = {DRAWS}\n{rows}# Elapsed Time: 1 second\n")
        pairs = np.column_stack([np.tile(np.arange(1, DRAWS + 1), QUANTITIES), chain.to_numpy().T.ravel()])
        np.savetxt(coda[at], pairs, "%d  %.6g")
    return {
        "CSV, 17 digits": ([full], [full], {}),
        "R's write.csv": ([from_r], [from_r], {}),
        "Semicolons and decimal commas": ([european], [european], {"sep": ";", "decimal": ","}),
        "Rows named in words": ([labelled], [labelled], {}),
        "CmdStan, 4 chains": (stan, stan, {"comment": "#"}),
        "CODA, 4 chains": ([index, *coda], coda, {"sep": r"\s+", "header": None}),
    }


def by_pandas(files: list[Path], options: dict[str, Any]) -> list[pd.DataFrame]:
    return [pd.read_csv(file, **options) for file in files]


def main() -> None:
    print("| Files | read_draws (s) | Times pandas' | Command (s) | Times a script that reads | And that does it all |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (files, plain, options) in cases(Path(folder)).items():
            out, read = Path(folder, "out.csv"), READ.format(options=options)
            jobs = [["-m", "priorsheet", "import", *files, "--out", out, "--force"]]
            jobs += [["-c", script, out, *plain] for script in (read, read + DIAGNOSE_AND_WRITE)]
            warm, peer = best(partial(read_draws, files), 15), best(partial(by_pandas, plain, options), 15)
            cold, reading, whole = (best(partial(subprocess.check_output, [sys.executable, *job]), 2) for job in jobs)
            print(
                f"| {name} | {warm:.3f} | {warm / peer:.1f} | {cold:.2f} | {cold / reading:.1f} | {cold / whole:.2f} |"
            )


if __name__ == "__main__":
    main()
