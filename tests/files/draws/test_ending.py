import numpy as np
import pytest

from priorsheet.errors import Refusal
from priorsheet.files.draws import read_draws

TABLE = np.random.default_rng(1).uniform(1, 9, size=(100, 2))


def csv_text(separator, mark):
    return "\n".join([f"a{separator}b", *(separator.join(f"{x:.6f}".replace(".", mark) for x in row) for row in TABLE)])


@pytest.mark.parametrize("marks", [",.", ";,"])
def test_a_file_cut_inside_its_last_number_is_refused(tmp_path, marks):
    path, text = tmp_path / "draws.csv", csv_text(*marks)
    path.write_text(text)
    # To the six decimals that were written.
    assert read_draws(path).values == pytest.approx(TABLE, abs=1e-6)
    for lost in 2, 4, 7:
        path.write_text(text[:-lost])
        with pytest.raises(Refusal, match="seems cut short"):
            read_draws(path)
    path.write_text(text[:-7] + "\n")
    assert read_draws(path).values[-1, 1] == int(TABLE[-1, 1])
