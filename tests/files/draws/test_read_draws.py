import numpy as np
import openpyxl
import pandas as pd
import pytest

from priorsheet.errors import Refusal
from priorsheet.files.draws import read_draws

VALUES = [[0.5, -1.25], [0.75, 2.5], [1.5, 0.001], [2.25, 4.0]]
BODY = "0.5,-1.25\n0.75,2.5\n1.5,1e-3\n2.25,4\n"


@pytest.fixture
def read(tmp_path):
    def from_texts(*texts, names=None, **options):
        paths = [tmp_path / name for name in names or (f"t{at}.csv" for at in range(1, len(texts) + 1))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        return read_draws(paths, **options)

    return from_texts


def labelled(header, *labels):
    return header + "\n" + "".join(f"{label},{line}\n" for label, line in zip(labels, BODY.split(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffa;b\r\n" + BODY.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "Draws, final\nRows:,4\n\n a , b \n" + BODY.replace("\n", "\n,\n\n"),
        "# made today\na,b,\n" + BODY.replace("\n", ",\n") + "# done\n",
        "a b\n" + BODY.replace(",", "  "),
        labelled('"","a","b"', '"9"', '"2"', '"30"', '"4"'),
        labelled(",a,b", "#1", "#2", "#3", "#4"),
        labelled("Sim no.,a,b", 1, 2, 3, 4),
        labelled("lp__,a,b", -7.1, -7.2, -7.3, -7.4),
        labelled("model,a,b", *["base"] * 4),
    ],
)
def test_tables_as_people_save_them(read, text):
    draws = read(text)
    assert (draws.names, draws.chains.tolist()) == (("a", "b"), [VALUES])


def test_a_first_column_of_real_values_is_kept(read):
    assert read(labelled("x,a,b", 1, 4, 2, 7)).names == ("x", "a", "b")


def test_a_table_with_no_header_loses_no_row(read):
    draws = read(BODY)
    assert draws.values.tolist() == VALUES and "no header" in draws.notes[0]


def test_numbered_columns_from_pandas(read):
    assert read(pd.DataFrame(VALUES).to_csv()).values.tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "order"),
    [
        (labelled(".chain,.iteration,.draw,a,b", "1,5,1", "1,6,2", "2,5,3", "2,6,4"), [0, 1, 2, 3]),
        (labelled("Chain,draw,a,b", "0,5", "1,5", "0,6", "1,6"), [0, 2, 1, 3]),
        (labelled("chain,iteration,a,b", "chain:1,6", "chain:1,5", "chain:2,5", "chain:2,6"), [1, 0, 2, 3]),
        (labelled("iteration,a,b", 5, 6, 5, 6), [0, 1, 2, 3]),
    ],
)
def test_chains_within_one_table(read, text, order):
    draws = read(text)
    assert draws.values.tolist() == [VALUES[row] for row in order]
    assert draws.to_frame().index.tolist() == [(1, 5), (1, 6), (2, 5), (2, 6)]


def test_files_are_chains_whose_columns_are_matched_by_name(read):
    draws = read("a,b\n1,2\n3,4", "b,a\n5,6\n7,8", warmup=1)
    assert (draws.values.tolist(), draws.labels.tolist()) == ([[3, 4], [8, 7]], [[1, 2], [2, 2]])


LONG = "a\n" + "".join(f"{value / 8}\n" for value in range(30))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a,b\n" + BODY, "a,b\n1,2"], "t1.csv has 4 draws and t2.csv has 1"),
        (["a,b\n" + BODY, "a,c\n" + BODY], "t1.csv has b, but t2.csv does not"),
        ([LONG, LONG], "the same draws"),
        (["a,a\n" + BODY], "2 columns named a"),
        (["a,b\n" + BODY + "3.1"], "row 6 has 1 value.*4 rows before it have 2.*cut short"),
        (["a,b\n" + BODY + "3.1,\n3.2,"], "column b has 4 values, but the table has 6 rows"),
        (["a,b\nNA,1\n" + BODY], 'row 2, column a is "NA"'),
        (["a,b\nNA,NA\n" + BODY], 'row 2, column a is "NA"'),
        (["a,b\n" + BODY + "#NV,#NV\n" + BODY], 'row 6, column a is "#NV"'),
        (["a,b\nmg,kg\n" + BODY], "both look like the header"),
        (["a,b\n1 mg,2.5\n2 mg,3.5"], 'row 2, column a is "1 mg"'),
        (["2025,2026\n" + BODY], "may be a header or a draw"),
        (["a,b\n0,5,1,5\n0,25,2,5"], "should be the header"),
        ([labelled(",a,b", "r1", "r2", "r3", "Mean")], "Remove rows that aren't draws"),
        ([labelled(",a,b", "", "", "", "Mean")], "Remove rows that aren't draws"),
        ([labelled("arm,a,b", "old", "new", "old", "new")], "divides the rows into groups"),
        ([labelled("iteration,a,b", 1, 1, 2, 2)], "iteration 1 more than once"),
        ([labelled("chain,a,b", 1, 1, 1, 2)], "chain 1 of t1.csv has 3 draws and chain 2 of t1.csv has 1"),
        ([labelled(".log_weight,a,b", 1, 1, 1, 2)], "weighted"),
        (["0,5\n1,25\n"], "one column with decimal commas"),
        (["d[1,2]\n0,5\n1,25\n"], "split at a comma"),
        (["a,b\n"], "no rows of numbers"),
        ([""], "no rows of numbers"),
    ],
)
def test_refusals_name_the_cause(read, texts, message):
    with pytest.raises(Refusal, match=message):
        read(*texts)


def stan(settings, rows=4):
    comments = "".join(f"#   {setting}\n" for setting in ["stan_version_major = 2", *settings.split(", ")])
    lines = [f"-7,{int(row == 3)},{line}\n" for row, line in enumerate(BODY.split()[:rows])]
    lines.insert(2, "# Adaptation terminated\n# 0.05, 0.07\n")
    return f"{comments}lp__,divergent__,b.1,b.2\n{''.join(lines)}#\n#  Elapsed Time: 0.1 seconds\n"


@pytest.mark.parametrize(
    ("settings", "skipped"),
    [
        ("method = sample (Default), num_samples = 4, num_warmup = 1000 (Default), save_warmup = false", 0),
        ("num_samples = 2, num_warmup = 2, save_warmup = true", 2),
        ("num_samples = 7, num_warmup = 3, save_warmup = 1, thin = 3", 1),
        ("iter=4, warmup=2, save_warmup=1", 2),
    ],
)
def test_stan_s_warm_up_and_sampler_columns_are_left_out(read, settings, skipped):
    draws = read(stan(settings))
    assert (draws.names, draws.values.tolist()) == (("b.1", "b.2"), VALUES[skipped:])
    assert "1 draws in t1.csv ended in a divergence" in draws.notes[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (stan("num_samples = 4", 3), "has 3 draws, but its settings promise 4. The file is cut short"),
        (stan("method = variational"), "variational method"),
    ],
)
def test_a_stan_file_that_is_not_a_whole_sample(read, text, message):
    with pytest.raises(Refusal, match=message):
        read(text)


INDEX = "d[1,2]\t1\t2\r\nsd\t3\t4\r\n"
CHAIN = "1001\t0.5\r\n1011\t7.5E-1\r\n1001\t-1.25\r\n1011\t2.5\r\n"


@pytest.mark.parametrize(
    "names",
    [
        ("CODAindex.txt", "CODAchain1.txt", "CODAchain2.txt"),
        ("codaIndex.txt", "coda1.txt", "coda2.txt"),
        ("fit.ind", "fit1.out", "fit2.out"),
    ],
)
def test_coda_in_any_order_or_from_its_index_alone(read, tmp_path, names):
    draws = read(CHAIN, INDEX, CHAIN.replace("2.5", "9"), names=[names[1], names[0], names[2]])
    assert draws.names == ("d[1,2]", "sd") and draws.iterations.tolist() == [[1001, 1011]] * 2
    assert draws.chains.tolist() == [VALUES[:2], [VALUES[0], [0.75, 9]]]
    assert read_draws(tmp_path / names[0]).chains.tolist() == draws.chains.tolist()
    assert read_draws(tmp_path / names[1]).chains.tolist() == [VALUES[:2]]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ((INDEX, CHAIN[:-10]), "has 3 lines, but its index lists 4"),
        ((INDEX, ""), "has 0 lines"),
        ((INDEX, CHAIN[:-5]), 'line 4 is "1011"'),
        ((INDEX, CHAIN.replace("2.5", "NA")), "line 4 is"),
        ((INDEX.replace("4", "5"), CHAIN), r"sd has 3 draws and d\[1,2\] has 2"),
        ((INDEX, CHAIN.replace("1011\t2", "1021\t2")), "same iterations"),
        ((CHAIN,), "needs its index"),
        ((INDEX,), "holds no draws"),
    ],
)
def test_broken_coda(read, texts, message):
    with pytest.raises(Refusal, match=message):
        read(*texts)


def test_a_sheet_with_a_title_empty_rows_and_numbers_as_text(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes"
    sheet = book.create_sheet("Fit")
    for row in ["Posterior"], [], [None, "a", "b"], [None, "0.5", -1.25], [], *([None, *row] for row in VALUES[1:]):
        sheet.append(row)
    book.save(path := tmp_path / "t.xlsx")
    assert read_draws(path).values.tolist() == VALUES
    book.active["A2"] = 1
    book.save(path)
    with pytest.raises(Refusal, match="several sheets: Sheet, Fit"):
        read_draws(path)
    assert read_draws(path, sheet="fit").names == ("a", "b")


def test_a_sheet_of_text_with_decimal_commas_is_refused_for_that(tmp_path):
    pd.DataFrame({"a": ["0,25", "-1,5"]}).to_excel(path := tmp_path / "t.xlsx", index=False)
    with pytest.raises(Refusal, match='row 2, column 1 is the text "0,25", whose comma'):
        read_draws(path)


def test_real_files_agree_with_pandas(shared):
    folder = shared / "draws"
    for path in set(folder.glob("*.csv")) - {folder / "sources.csv"}:
        expected = pd.read_csv(path, comment="#").filter(regex=r"^(?!Unnamed).*(?<!__)$")
        draws = read_draws(path)
        assert draws.names == tuple(expected.columns)
        np.testing.assert_allclose(draws.values, expected, rtol=1e-12)
    assert read_draws(sorted(folder.glob("cmdstan_logistic*"))).chains.shape == (4, 100, 2)
    coda = read_draws(sorted(folder.glob("jags*")))
    assert (coda.chains[1].T.ravel() == pd.read_csv(folder / "jags_CODAchain2.txt", sep=r"\s+", header=None)[1]).all()
