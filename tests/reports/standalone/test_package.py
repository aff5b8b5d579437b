"""An analyst's own file: what must survive, and what must go."""

import io
import re
import zipfile

import pytest
import xlsxwriter
from openxml_audit import OpenXmlValidator
from pyopenvba import ExcelFile

from priorsheet.cli import main
from priorsheet.errors import Refusal
from priorsheet.files.workbook import Workbook
from priorsheet.reports.standalone import share
from priorsheet.vba.project import build_project, modules
from support.books import book_bytes
from support.sharing import parts

MINE = 'Public Sub Mine()\n    Range("A9").Value = 42\nEnd Sub\n'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
ADDIN = "file:///C:\\Users\\Ann\\AppData\\Roaming\\Microsoft\\AddIns\\PriorSheet.xlam"
POSTERIOR = 0.75 ** (2 / 3)


def written(path, contents):
    with zipfile.ZipFile(path, "w") as package:
        for name, content in contents.items():
            package.writestr(name, content)
    return path


def analysts_workbook(path, macros, addin=ADDIN):
    """As Excel saves one: with links to the add-in and a workbook, a shared formula and a calculation chain."""
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        book.calc_on_load = False
        model, board = book.add_worksheet("Model"), book.add_worksheet("Board")
        model.write_column("A1", [0.75, 0.75])
        model.write_formula("B1", "=FIRST", book.add_format({"num_format": "0.0%"}), POSTERIOR)
        model.write_formula("B2", "=SECOND", None, POSTERIOR)
        model.write_formula("C1", "=[2]Prices!A1", None, 7)
        model.add_sparkline("D1", {"range": "A1:A2"})
        board.write_formula("A1", "=Model!B1*2", None, 2 * POSTERIOR)
        board.add_sparkline("B1", {"range": "Model!B1:B2"})
        board.insert_button("C3", {"macro": "Mine", "caption": "Mine"})
        board.insert_textbox("C9", "A note")
        board.write_comment("A1", "Twice")
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Model!$B$1:$B$2"})
        board.insert_chart("G1", chart)
        book.define_name("Board!twice", "=Board!$A$1")
        book.add_vba_project(io.BytesIO(build_project(macros, ["Sheet1", "Sheet2"])), is_stream=True)
    contents = {
        name: content if name.endswith(".bin") else content.decode()
        for name, content in parts(stream.getvalue()).items()
    }

    def edit(name, old, new):
        assert old in contents[name]
        contents[name] = contents[name].replace(old, new)

    edit("xl/worksheets/sheet1.xml", "<f>FIRST", '<f t="shared" ref="B1:B2" si="0">[1]!POSTERIOR_HR(A1,200,1,100)')
    edit("xl/worksheets/sheet1.xml", "<f>SECOND</f>", '<f t="shared" si="0"/>')
    edit(
        "xl/workbook.xml",
        "</sheets>",
        '</sheets><externalReferences><externalReference r:id="link1"/><externalReference r:id="link2"/>'
        "</externalReferences>",
    )
    added = {"calcChain.xml": ("chain", "calcChain", f'<calcChain xmlns="{MAIN}"><c r="B1" i="1"/></calcChain>')}
    for number, target in enumerate((addin, "prices.xlsx"), 1):
        link = f'<externalLink xmlns="{MAIN}" xmlns:r="{LINKS}"><externalBook r:id="a"/></externalLink>'
        added[f"externalLinks/externalLink{number}.xml"] = f"link{number}", "externalLink", link
        contents[f"xl/externalLinks/_rels/externalLink{number}.xml.rels"] = (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="a" Type="{LINKS}/externalLinkPath" Target="{target}" TargetMode="External"/>'
            "</Relationships>"
        )
    for name, (identity, kind, xml) in added.items():
        contents[f"xl/{name}"], content_type = (
            xml,
            f"application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml",
        )
        edit(
            "[Content_Types].xml", "</Types>", f'<Override PartName="/xl/{name}" ContentType="{content_type}"/></Types>'
        )
        link = f'<Relationship Id="{identity}" Type="{LINKS}/{kind}" Target="{name}"/>'
        edit("xl/_rels/workbook.xml.rels", "</Relationships>", f"{link}</Relationships>")
    return written(path, contents)


@pytest.mark.parametrize("addin", [ADDIN, "renamed.xlam"])
def test_only_the_parts_that_must_change_do(tmp_path, addin):
    source, out = analysts_workbook(tmp_path / "model.xlsm", {"Own": MINE}, addin), tmp_path / "copy.xlsm"
    original = source.read_bytes()
    assert share(source, out).live == 2

    assert source.read_bytes() == original
    before, after = parts(original), parts(out.read_bytes())
    assert {name for name in before if before[name] != after.get(name)} == {
        *("[Content_Types].xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/calcChain.xml"),
        *("xl/worksheets/sheet1.xml", "xl/externalLinks/externalLink1.xml"),
        "xl/externalLinks/_rels/externalLink1.xml.rels",
    }
    old, new = (each["xl/worksheets/sheet1.xml"] for each in (before, after))
    assert b"sparkline" in old and old.partition(b"</sheetData>")[2] == new.partition(b"</sheetData>")[2]
    assert b'<c r="B1" s="1">' in new
    assert [str(error) for error in OpenXmlValidator().validate(out).errors] == []
    assert not any(b"xlam" in content or b"Ann" in content for content in after.values())
    model = Workbook.open(out).sheet("Model")
    assert model.formula(1, 3) == "[1]Prices!A1"
    assert "LN(A2)" in model.formula(2, 2) and model.values()[2, 2] == pytest.approx(POSTERIOR)


def test_the_users_macros_survive_the_removal_of_ours(tmp_path, office):
    ours = modules("template")
    source = analysts_workbook(tmp_path / "model.xlsm", ours | {"Buttons": ours["Buttons"] + MINE})
    share(source, out := tmp_path / "copy.xlsm")
    with ExcelFile(out) as book:
        code = "".join(book.vba_modules().values())
    assert "priorsheet" not in code and "POSTERIOR" not in code
    opened = office.open(out)
    opened.press("Mine")
    assert opened["Model!A9"] == 42


def test_xlwings_wrappers_go_with_their_reference(tmp_path):
    wrapper = (
        'Function POSTERIOR_HR(hr)\n    POSTERIOR_HR = Py.CallUDF("priorsheet.udfs", "POSTERIOR_HR")\nEnd Function\n'
    )
    source = analysts_workbook(tmp_path / "model.xlsm", {"xlwings_udfs": wrapper, "Own": MINE})
    with ExcelFile(source) as book:
        book.add_reference("xlwings", "{00000000-0000-0000-0000-000000000001}")
        book.save()
    share(source, out := tmp_path / "copy.xlsm")
    with ExcelFile(out) as book:
        assert [name for name in book.module_names() if "Sheet" not in name] == ["ThisWorkbook", "Own"]
        assert "xlwings" not in [reference.name for reference in book.references()]


def test_a_macro_that_needs_our_functions_is_refused(tmp_path):
    macro = "Public Sub Mine()\n    MsgBox POSTERIOR_HR(0.7, 10)\nEnd Sub\n"
    source = analysts_workbook(tmp_path / "model.xlsm", modules("template") | {"Own": macro})
    with pytest.raises(Refusal, match="use POSTERIOR_HR, in the module Own"):
        share(source, tmp_path / "copy.xlsm")
    assert list(tmp_path.iterdir()) == [source]


def test_a_sheet_in_another_valid_spelling_is_edited(tmp_path):
    contents = parts(book_bytes({"A1": 1, "Workings!A1": "mine"}))
    cells = "<x:c><x:v>3</x:v></x:c><x:c><x:f>PSA_NORMAL($A$1,1)+POSTERIOR_HR($A$1,9)</x:f></x:c>"
    contents["xl/worksheets/sheet1.xml"] = (
        f'<x:worksheet xmlns:x="{MAIN}"><x:sheetData><x:row>{cells}</x:row></x:sheetData></x:worksheet>'
    )
    share(written(tmp_path / "model.xlsx", contents), out := tmp_path / "copy.xlsx")
    copy = Workbook.open(out)
    assert copy.sheet("S").values()[1, 2] == pytest.approx(6)
    assert copy.sheet_names == ["S", "Workings", "Conversions", "Workings 2"]
    assert [str(error) for error in OpenXmlValidator().validate(out).errors] == []


@pytest.mark.parametrize("mark", ["", '<f ca="1"/>'])
def test_a_frozen_array_leaves_only_values_and_other_rows_keep_their_bytes(tmp_path, mark):
    contents = parts(book_bytes({"A1": 1}, saved=True))
    first = '<c r="A1"><f t="array" ref="A1:A3">CORRELATED_DRAWS(0,1,3)</f><v>0.25</v></c>'
    others = [f'<row r="{row}"><c r="A{row}">{mark}<v>{row}</v></c></row>' for row in (2, 3)]
    untouched = "<row  r='9' ><c r='B9'><v>1.50</v></c></row>\n"
    contents["xl/worksheets/sheet1.xml"] = (
        f'<worksheet xmlns="{MAIN}"><sheetData><row r="1">{first}</row>{"".join(others)}{untouched}</sheetData>'
        "</worksheet>"
    )
    share(written(tmp_path / "model.xlsx", contents), out := tmp_path / "copy.xlsx")
    sheet = parts(out.read_bytes())["xl/worksheets/sheet1.xml"].decode()
    assert "<f" not in sheet and untouched in sheet
    assert Workbook.open(out).sheet("S").values() == {(1, 1): 0.25, (2, 1): 2, (3, 1): 3, (9, 2): 1.5}


def test_rows_that_an_array_lacks_are_added_in_order(tmp_path):
    contents = parts(book_bytes({"A1": 1}))
    first = '<row r="1"><c r="A1"><f t="array" ref="A1:A3">CORRELATED_DRAWS(5,0,3)</f></c></row>'
    contents["xl/worksheets/sheet1.xml"] = (
        f'<worksheet xmlns="{MAIN}"><sheetData>{first}<row r="3"><c r="B3"><v>1</v></c></row></sheetData></worksheet>'
    )
    share(written(tmp_path / "model.xlsx", contents), out := tmp_path / "copy.xlsx")
    assert re.findall(rb'<c r="(\w+)"', parts(out.read_bytes())["xl/worksheets/sheet1.xml"]) == b"A1 A2 A3 B3".split()
    assert Workbook.open(out).sheet("S").values() == {(1, 1): 5, (2, 1): 5, (3, 1): 5, (3, 2): 1}


def test_damage_to_a_part_that_holds_no_cells_is_refused(tmp_path):
    source = written(tmp_path / "model.xlsx", parts(book_bytes({"A1": "=PSA_NORMAL(3,1)"})))
    source.write_bytes(source.read_bytes().replace(b"<a:clrScheme", b"<a:clrSchemX"))
    with pytest.raises(Refusal, match="damaged"):
        share(source, tmp_path / "copy.xlsx")


@pytest.mark.parametrize(
    ("book", "out", "message"),
    [
        ("model.xlsm", "model.xlsm", "never overwritten"),
        ("model.xlsm", "copy.xlsm", "already exists"),
        ("model.xlsm", "new.xlsx", "has macros"),
        ("model.xlsm", "new.pdf", "must end in"),
        ("copy.xlsm", "new.xlsm", "standalone copy already"),
        ("absent.xlsm", "new.xlsm", "does not exist"),
        ("text.xlsm", "new.xlsm", "is not a workbook"),
    ],
)
def test_the_command_refuses(tmp_path, capsys, book, out, message):
    share(analysts_workbook(tmp_path / "model.xlsm", {"Own": MINE}), tmp_path / "copy.xlsm")
    (tmp_path / "text.xlsm").write_text("hello")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match="1"):
        main(["share", str(tmp_path / book), str(tmp_path / out)])
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
