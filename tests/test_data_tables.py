"""The reader of data tables gives the same table however a file was saved, or says what is wrong with it."""

import csv
import datetime
import gzip
import io
import pickle
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from pgmstudio.formats import disk
from pgmstudio.formats.data import (
    TABLE_FILTER,
    delimited,
    grid,
    is_table_file,
    read_chunks,
    read_table,
    table_from_text,
)
from pgmstudio.model import limits
from pgmstudio.model.domains import Continuous, Discrete
from pgmstudio.model.errors import FileError, TooLarge
from pgmstudio.model.variable import Variable
from tests.support import SHARED, needs_corpus

NAN = np.nan
SKY = Variable("Sky", Discrete(("sun", "light rain", "None")))
CLEAN = "Sky,Temp\nsun,1234.5\nlight rain,-2\nNone,\nsun,0.25\n"


@pytest.fixture
def read(tmp_path):
    def from_content(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **options)

    return from_content


def texts(table):
    return {name: column.texts() for name, column in table.columns.items()}


def column(*cells):
    return read_table({"x": list(cells)}).columns["x"]


def discrete(*states, **numbers):
    return Variable("x", Discrete(states, **numbers))


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    return file.getvalue()


SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "commas and tabs": CLEAN.replace(",", ",\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1234.5", '"1.234,5"').replace("0.25", '"0,25"'),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "spaced thousands": CLEAN.replace("1234.5", "1\u202f234.5").replace("-", "−"),
    "stated separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "empty lines": "\n\n" + CLEAN.replace("\n", "\n \n"),
    "padding": CLEAN.replace("\n", ",,\n") + ",,,\n,,,\n",
    "title": "Weather log\n" + CLEAN,
    "padded title": "Weather log,\n,\n" + CLEAN,
    "title with a comma": "Weather, as logged\n\n" + CLEAN,
    "comments": "# made on Monday, by hand; twice\n" + CLEAN,
    "spaces and case": " SKY , temp\n Sun ,1234.5 \nLIGHT  RAIN, -2\nnone, \nsun,.25",
    "total": CLEAN + ",\nTotal,1232.75\n",
    "units": CLEAN.replace("Temp\n", "Temp\n,°C\n"),
    "units in brackets": CLEAN.replace("Temp\n", "Temp\n[-],[kelvin]\n"),
    "fence": f"```csv\n{CLEAN}```\n",
    "short row": CLEAN.replace("None,", "None"),
    "pandas": ",Sky,Temp\n0,sun,1234.5\n1,light rain,-2.0\n2,None,\n3,sun,0.25\n",
    "R": '"Sky" "Temp"\n"1" "sun" 1234.5\n"2" "light rain" -2\n"3" "None" NA\n"4" "sun" 0.25\n',
    "aligned": "Sky         Temp\nsun         1234.5\nlight_rain  -2\nNone        ?\nsun         0.25\n",
    "workbook": workbook(
        Empty=[],
        Cover=[["Exported today"]],
        Log=[["Log"], [], ["Sky", "Temp"], ["sun", 1234.5], ["light rain", -2], ["None"], ["sun", "0,25"]],
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_values(read, way):
    table = read(SAVED[way])
    assert len(table.columns) == 2
    assert table.values_for(SKY).tolist() == [0, 1, 2, 0]
    np.testing.assert_array_equal(table.values_for(Variable("Temp", Continuous())), [[1234.5], [-2], [NAN], [0.25]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rain\nyes\n\nno\n\n\n", {"Rain": ["yes", "", "no"]}),
        ('Rain\n""\nno\n""\n', {"Rain": ["", "no", ""]}),
        ("Rain,\nyes,\n\nno,\n", {"Rain": ["yes", "", "no"]}),
        ("\n1\n\n2\n", {"1": ["", "1", "", "2"]}),
        ("yes\nno\nno\n", {"1": ["yes", "no", "no"]}),
        ("a\tb\nb\ta\na\tb\n", {"1": ["a", "b", "a"], "2": ["b", "a", "b"]}),
        ("1\t\t\n2\t3\t4\n", {"1": ["1", "2"], "2": ["", "3"], "3": ["", "4"]}),
        ("Sky today\nlight rain\nheavy rain\n", {"Sky today": ["light rain", "heavy rain"]}),
        ("Sky\nsun\nrain, light\nsun\n", {"Sky": ["sun", "rain, light", "sun"]}),
        ("x\n1,5\n2,5\n", {"x": ["1,5", "2,5"]}),
        ("1,5\n2\n", {"1": ["1,5", "2"]}),
        ("x,y\n1,5\n2,5\n", {"x": ["1", "2"], "y": ["5", "5"]}),
        ("1.5,2\n3.5,4\n", {"1": ["1.5", "3.5"], "2": ["2", "4"]}),
        ("x y\n1,5 2\n3,5 4\n", {"x": ["1,5", "3,5"], "y": ["2", "4"]}),
        ("# x y\n1 2\n3 4\n", {"x": ["1", "3"], "y": ["2", "4"]}),
        ("#,x\n1,a\n2,b\n", {"#": ["1", "2"], "x": ["a", "b"]}),
        ('"","x"\n"1","a"\n"2","b"\n', {"x": ["a", "b"]}),
        ("0,1,2\n1,1,0\n", {"0": ["1"], "1": ["1"], "2": ["0"]}),
        ("a,,c\nu,v,w\n", {"a": ["u"], "Column 2": ["v"], "c": ["w"]}),
        ("a,b\n'=x,01\n", {"a": ["=x"], "b": ["01"]}),
        ("Rain\nrain\ndry\n", {"Rain": ["rain", "dry"]}),
        ("Log\n\nx\nu\nv\nu\nv\n", {"x": ["u", "v", "u", "v"]}),
        ("A log of some days\nx y\n1 2\n3 4\n5 6\n", {"x": ["1", "3", "5"], "y": ["2", "4", "6"]}),
        ("a,b\nu,1\nv,2\ntotal,4\n", {"a": ["u", "v", "total"], "b": ["1", "2", "4"]}),
        ("a,b\n", {"a": [], "b": []}),
    ],
)
def test_layouts(text, expected):
    assert texts(table_from_text(text)) == expected


def test_the_caller_can_settle_the_header():
    assert texts(table_from_text("a\tb\n1\t2", header=False)) == {"1": ["a", "1"], "2": ["b", "2"]}
    assert texts(table_from_text("1\t5\n1\t2", header=True)) == {"1": ["1"], "5": ["2"]}


def test_rows_of_separators_are_steps_and_empty_lines_are_not(read):
    table = read('Title\na,b\n1,"x\ny"\n\n,\n2,z\n,\n')
    assert texts(table) == {"a": ["1", "", "2"], "b": ["x\ny", "", "z"]}
    assert [table.place(row) for row in range(3)] == ["line 3", "line 6", "line 7"]
    assert table.blank_rows.tolist() == [1]
    assert table.notes == ("Skipped as a title: line 1.", "Kept as gaps: 1 blank row, starting at line 6.")


def test_windows_text(read):
    content = "Größe\r\r\ngroß\r\r\nmäßig\r\r\nüblich\r\r\n".encode("cp1252")
    assert texts(read(content)) == {"Größe": ["groß", "mäßig", "üblich"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4,5\n", "data.csv, line 3: There are 3 cells under 2 headings"),
        ("a,b\n" + "1,2\n" * 1500 + "3,4,5\n", "line 1502: There are 3 cells"),
        ("a,b\n1,5,2\n2,5,3\n2,5,4\n", "line 2: There are 3 cells"),
        ('a,b\n"u",2\n"v,4\n5,6\n', "line 3: A quotation mark"),
        ("1,5\n2,5\n", "two numbers or one with a decimal comma"),
        (" \n\n", "no table"),
        ("", "no table"),
        (b"\x89PNG\0\0\0", "not text"),
        (workbook(A=[[1]])[:300], "damaged"),
        (workbook(A=[]), "empty"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(FileError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y\n1,234;a\n0,5;b", [1.234, 0.5]),
        ("x;y\n1.234;0,5\n12;1", [1234, 12]),
        ("x\ty\n1,234\ta\n1,234,567\tb", [1234, 1234567]),
        ("x,y\n1.234,a\n25%,b\n1e-3,c\nNA,d", [1.234, 0.25, 0.001, NAN]),
    ],
)
def test_other_numbers_settle_the_decimal_mark(text, expected):
    np.testing.assert_array_equal(table_from_text(text).columns["x"].numbers(), expected)


@pytest.mark.parametrize("text", ["x\ty\n1,234\ta", "x;y\n1.234;a"])
def test_an_ambiguous_number_is_not_guessed(text):
    with pytest.raises(FileError, match=r"Line 2, column “x”: “1.234” is ambiguous"):
        table_from_text(text).columns["x"].numbers()
    both = {table_from_text(text, decimal=mark).columns["x"].numbers()[0] for mark in ".,"}
    assert both == {1.234, 1234}


@pytest.mark.parametrize(
    ("cells", "variable", "expected"),
    [
        (["NA", "None", "?", "", "null"], discrete("None", "NA"), [1, 0, -1, -1, -1]),
        ([True, False, None, "TRUE"], discrete("false", "true"), [1, 0, -1, 1]),
        (["TRUE", "FALSE"], discrete("yes", "no"), [0, 1]),
        ([1.0, NAN, 0.0], discrete("0", "1"), [1, -1, 0]),
        (["1.0", "02", "NA"], discrete("1", "2"), [0, 1, -1]),
        (["01", "1"], discrete("1", "01"), [1, 0]),
        (["a", "A"], discrete("A", "a"), [1, 0]),
        (["1.5", "15"], discrete("1 5", "1.50", "15.0"), [1, 2]),
        ([0.0, 0.5, 1.0, 2.5, 3.0], discrete("low", "high", intervals=((0, 1), (1, 3))), [0, 0, 1, 1, 1]),
        ([0.5, 3, "low"], discrete("low", "high", intervals=((0, 1), (1, 3))), [0, 1, 0]),
        ([20, 10], discrete("low", "high", values=(10, 20)), [1, 0]),
    ],
)
def test_matching_states(cells, variable, expected):
    positions = column(*cells).positions(variable)
    assert (positions.tolist(), positions.dtype) == (expected, np.int16)


@pytest.mark.parametrize(
    ("cells", "variable", "reason"),
    [
        (["01", "many"], discrete("1", "many"), "“01” is not a state"),
        (["ab"], discrete("Ab", "AB"), "could be the state “Ab” or “AB”"),
        (["1"], discrete("yes", "no"), "whose states are yes and no"),
        (["05-Dec"], discrete("<5", "5-12"), "into a date"),
        ([7.5], discrete("a", intervals=((0, 1),)), "None of their intervals"),
    ],
)
def test_values_that_match_no_state(cells, variable, reason):
    values, faults = column(*cells).try_positions(variable)
    assert (values[0], list(faults)) == (-1, [0])
    assert reason in faults[0]


def test_faults_are_placed_and_counted(read):
    table = read("Sky,Temp\nsun,1\n\nfog,warm\nhail,inf\n")
    with pytest.raises(FileError) as caught:
        table.values_for(SKY)
    assert str(caught.value) == (
        "data.csv, line 4, column “Sky”: “fog” is not a state of Sky, whose states are sun, light rain and None. "
        "The column has 1 more such value."
    )
    assert table.columns["Temp"].try_numbers().faults == {1: "“warm” is not a number.", 2: "“inf” is not a number."}
    assert not table.columns["Temp"].is_numeric


def test_only_blanks_are_missing_in_levels():
    codes, labels = table_from_text("x,y\nz,1\nNA,1\n,1\n z ,1\na,1").columns["x"].levels()
    assert (codes.tolist(), labels) == ([0, 1, -1, 0, 2], ("z", "NA", "a"))


def test_finding_columns():
    table = table_from_text("Wet_Grass,ab,AB,x,x,v[1],v[0]\n1,2,3,4,5,6,7")
    assert [table.find(name) and table.find(name).name for name in ("wet grass", "AB", "Ab", "x", "x (2)")] == [
        *("Wet_Grass", "AB", None, None, "x (2)")
    ]
    assert table.values_for(Variable("W", Continuous(), label="Wet grass")).tolist() == [[1]]
    assert table.values_for(Variable("W", Continuous()), "ab").tolist() == [[2]]
    assert table.values_for(Variable("v", Continuous(2))).tolist() == [[7, 6]]
    assert table.values_for(SKY) is None
    with pytest.raises(FileError, match="could each be “x”"):
        table.values_for(Variable("x"))
    with pytest.raises(FileError, match=r"no column is “v\[2\]”"):
        table.values_for(Variable("v", Continuous(3)))


def test_netica_cases(read):
    content = (
        "// ~->[CASE-1]->~\n/* two\nlines */\n IDnum NumCases\tSky  B\n7\t2.5\t\t#1 *  // a remark\n\n8 1 sun\t?\n"
    )
    table = read(content, "cases.txt")
    assert texts(table) == {"Sky": ["#1", "sun"], "B": ["", ""]}
    assert (table.weights.tolist(), table.place(1)) == ([2.5, 1], "line 7")
    assert table.values_for(SKY).tolist() == [1, 0]
    assert texts(read("A\n*\n\nu\n", "one.cas")) == {"A": ["", "u"]}


def test_workbooks(read):
    rows = [["a", "b"], [True, datetime.date(2024, 12, 5)], [], [1, 1.234], ["01", "0,5"]]
    content = workbook(First=[["x", "y"], [1, 2]], Second=rows)
    assert read(content).notes == ("Of the sheets First and Second, First was read.",)
    table = read(content, sheet="second")
    assert table.columns["a"].texts() == ["True", "", "1", "01"]
    assert table.columns["b"].texts(0, 3) == ["2024-12-05", "", "1.234"]
    assert (table.place(2), table.columns["b"].try_numbers().values[2]) == ("row 4", 1.234)
    typed = read(workbook(A=[["x"], ["1.200"], ["0,5"], [1.125]]))
    assert typed.columns["x"].numbers().tolist() == [1200, 0.5, 1.125]
    with pytest.raises(FileError, match="Its sheets are First and Second"):
        read(content, sheet="Third")


def test_frames_keep_every_row():
    frame = pd.DataFrame(
        {
            "Sky": pd.Categorical(["None", None, "sun", None]),
            "n": pd.array([1, None, 2, None], dtype="Int64"),
            "f": np.array([0.1, NAN, 2, NAN], dtype=np.float32),
        }
    )
    table = read_table(frame)
    assert texts(table) == {"Sky": ["None", "", "sun", ""], "n": ["1", "", "2", ""], "f": ["0.1", "", "2", ""]}
    assert read_table({"v": np.eye(2)}).values_for(Variable("v", Continuous(2))).tolist() == [[1, 0], [0, 1]]
    with pytest.raises(FileError, match="“b” has 1 value, but “a” has 2"):
        read_table({"a": [1, 2], "b": [1]})


@pytest.mark.parametrize(("separator", "mark", "word"), [(",", ".", "NA"), (";", ",", "NA"), (",", ".", "oops")])
def test_long_columns_of_measurements_are_exact(read, separator, mark, word):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=26_000) * 10.0 ** rng.integers(-9, 9, 26_000)
    cells = [repr(number).replace(".", mark) for number in numbers.tolist()]
    cells[20_000], cells[20_001], numbers[20_000:20_002] = word, "", NAN
    table = pickle.loads(pickle.dumps(read(f"x{separator}y\n" + "".join(f"{c}{separator}a\n" for c in cells))))
    values, faults = table.columns["x"].try_numbers()
    np.testing.assert_array_equal(values, numbers)
    assert list(faults) == ([] if word == "NA" else [20_000])
    assert table.columns["x"].texts(20_000, 20_002) == [word, ""]
    assert len(pickle.dumps(table)) < 26_000 * (11 if word == "NA" else 40)


@pytest.mark.parametrize("limit", ["DATA_ROWS", "DATA_COLUMNS", "DATA_CELLS", "DATA_LINE_CHARACTERS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(TooLarge, match="the limit is 1"):
        read(CLEAN)


def test_a_workbook_is_measured_unpacked(read, monkeypatch):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 10_000)
    monkeypatch.setattr(limits, "FILE_BYTES", 5000)
    with pytest.raises(TooLarge, match="10,000 bytes"):
        read(file.getvalue())


def test_error_cells_and_stray_cells(read):
    def with_cell(row, across):
        file = io.BytesIO()
        with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["x", 1])
            sheet.write_formula(row, across, "=1/0", None, "#DIV/0!")
        return file.getvalue()

    with pytest.raises(FileError, match="row 3, column “x”: “#DIV/0!” is not a number"):
        read(with_cell(2, 0)).columns["x"].numbers()
    with pytest.raises(TooLarge, match="stray cells"):
        read(with_cell(1_000_000, 16_000))


def test_suffixes():
    assert [is_table_file(name) for name in ("a.CSV", "a.cas.gz", "a.bif.gz", "csv")] == [True, True, False, False]
    assert "*.xlsx" in TABLE_FILTER


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_come_back(read, seed):
    rng = np.random.default_rng(seed)
    words = ["", "", "NA", "None", "TRUE", "01", "1", "2.5", "a b", "a,b", "a;b", 'say "a"', "two\nlines", "é", "雨"]
    headings = [f"Node {at}" for at in range(rng.integers(2, 6))]
    rows = rng.choice(words, (rng.integers(1, 30), len(headings))).tolist()
    rows[-1][0] = "end"
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=str(rng.choice(list(",;\t|"))),
        lineterminator=str(rng.choice(["\n", "\r\n"])),
        quoting=int(rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows([headings, *rows])
    table = read(text.getvalue().encode(str(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))))
    assert texts(table) == dict(zip(headings, map(list, zip(*rows, strict=True)), strict=True))
    assert table.place(len(rows) - 1) == f"line {len(rows) + 1 + sum(row.count(words[12]) for row in rows[:-1])}"


@needs_corpus
@pytest.mark.parametrize(
    ("name", "shape"),
    {
        "BreastCancer": (699, 10),
        "ChestClinic": (200, 8),
        "LearnLatent": (8, 3),
        "IRT10": (200, 10),
        "abctestcases": (3, 3),
        "Vehicles": (100, 7),
        "child": (10_000, 20),
        "mushroom": (8124, 23),
        "crx": (690, 16),
        "chickenpox": (522, 20),
        "2005.continuous": (7466, 11),
        "2005.discrete": (5400, 11),
        "asia": (500, 8),
        "cancer_cases": (1000, 5),
    }.items(),
)
def test_other_tools_files(name, shape):
    table = read_table(next(SHARED.glob(f"corpus/c[as][sv]/*{name}*")))
    assert (len(table), len(table.columns)) == shape
    assert table.has_header == (name != "mushroom")


def test_a_row_that_could_be_data_is_not_taken_for_units(read):
    assert read("a,b\n,kg\nm,2\nf,3\n").notes == ("Skipped as units: line 2.",)
    for first in ("m,kg", "x,kg", ",unknown", ",(12)", ",NA"):
        assert len(read(f"a,b\n{first}\nm,2\nf,3\n")) == 3


def contents(tables):
    """Or else the message."""
    try:
        tables = list(tables())
    except FileError as error:
        return str(error)
    cells = {n: [text for table in tables for text in table.columns[n].texts()] for n in tables[0].columns}
    numbers = [str(x) for n in cells for table in tables for x in table.columns[n].try_numbers().values]
    return cells, numbers, [line for table in tables for line in table.origin.numbers], tables[-1].notes


BODY = "sun,1\nrain,2\n" * 12
LONG = {
    "title, empty lines and total": f"Log\na,b\n{BODY}\n,\n{BODY},\nTotal,72\n,\n\n",
    "a total that is none": f"a,b\nTotal,0\n{BODY}Total,36\n",
    "quoted line breaks": "a,b\n" + '"one\ntwo, ""three""\nfour",1\n5" pipe,2\n' * 9,
    "late decimal comma": "a;b\n" + "x;1,234\n" * 30 + "y;2,5\n",
    "late column": f"a,b,\n{BODY}x,3,z\n{BODY}",
    "no headings": f"{BODY}{BODY}x,3,z\n",
    "long row": f"a,b\n{BODY}x,3,z\n{BODY}",
    "open quote": f'a,b\n{BODY}"x,3\n{BODY}',
    "comments": f"// ~->[CASE-1]->~\na,b\n{BODY}/* {BODY}{BODY} */\n*,3\n",
    "late accents": f"a,b\n{BODY}{BODY}très élevé à côté,3\n".encode(),
    "utf-16": f"a,b\n{BODY}高,3\n".replace("\n", "\r\n").encode("utf-16"),
    "gzip": gzip.compress(f"a,b\n{BODY}".replace("\n", "\r\r\n").encode()),
    "one column": "a\n" + "1\n\n2\n" * 30 + '""\n\n',
    "no rows": "a,b\n",
    "workbook": SAVED["workbook"],
}


@pytest.mark.parametrize("way", LONG)
def test_chunks_are_the_whole_table(read, tmp_path, monkeypatch, way):
    monkeypatch.setattr(delimited, "SAMPLE_CHARACTERS", 60)
    whole = contents(lambda: [read(LONG[way])])
    assert isinstance(whole, str) == (way in ("long row", "open quote"))
    for size, rows in ((32, 40), (23, 3), (50, 7)):
        monkeypatch.setattr(disk, "BLOCK_BYTES", size)
        assert contents(lambda rows=rows: read_chunks(tmp_path / "data.csv", rows)) == whole


def test_chunks_have_no_limit_and_take_no_more_memory_for_more_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "SAMPLE_CHARACTERS", 100)
    monkeypatch.setattr(disk, "BLOCK_BYTES", 2**14)
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    monkeypatch.setattr(limits, "DATA_ROWS", 5000)
    peaks = []
    for count in (10, 10, 100):
        (tmp_path / "a.csv").write_text("a,b\n" + "sun,1\nrain,2\n" * 1000 * count)
        tracemalloc.start()
        sizes, shares = zip(*((len(c), c.share_read) for c in read_chunks(tmp_path / "a.csv", 4000)), strict=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert sizes == (4000,) * (count // 2)
    np.testing.assert_allclose(shares, np.arange(1, 51) / 50, atol=0.02)
    assert shares[-1] == 1
    assert peaks[2] < 1.5 * peaks[1]


def test_an_encoding_is_told_by_text_that_comes_late(read, monkeypatch):
    monkeypatch.setattr(disk, "BLOCK_BYTES", 256)
    table = read(("a,b\n" + BODY * 4 + "très élevé à côté de la fenêtre,3\n").encode("cp1252"))
    assert table.columns["a"].texts()[-1] == "très élevé à côté de la fenêtre"


@pytest.mark.parametrize("seed", range(10))
def test_the_quick_way_cuts_as_the_csv_module_does(seed):
    rng = np.random.default_rng(seed)
    words = ["", "a", " a ", '"a"', "é高", "abcdefgh", "abcdefghi", "abcdefghj", "bbcdefghi", "abcdefghi" * (seed + 1)]
    numbers = ["0.1", "-2.5e3", '"7.25"', " 3.5", "NA", "", "1.2.3", "1e999", "0.30000000000000004"]
    text = "".join(f"{rng.choice(words)},{rng.choice(numbers)},{rng.choice(words)}\n" for _ in range(60))
    expected = [[cell.strip().replace("-2.5e3", "-2500") for cell in row] for row in csv.reader(io.StringIO(text))]
    found = grid.cut(text.encode(), ",", 3, {1: "."})
    assert list(map(list, zip(*(cells.texts() for cells in found), strict=True))) == expected
    assert set(found[1].labels) == {"NA", "1.2.3", "1e999"}
    assert grid.cut(f'{text}"a,b",c\n'.encode(), ",", 3, {}) is None


def test_some_rows_are_read_as_the_whole_is(read):
    part = read("a;b\n1,234;1.5\n\n2,5;2.5\n3,456;0.5\n").taken(np.array([2, 0]))
    assert (part.columns["a"].numbers().tolist(), part.place(0)) == ([3.456, 1.234], "line 5")


@pytest.mark.parametrize("odd", ["NA", "n.d.", "too long to be held as the bytes of a number", "two\nlines"])
@pytest.mark.parametrize("label", ["plain", '"a, b"'])
def test_a_word_among_measurements_changes_no_other_cell(read, monkeypatch, label, odd):
    monkeypatch.setattr(delimited, "SAMPLE_CHARACTERS", 2000)
    numbers = np.random.default_rng(0).normal(size=300).tolist() + [0.5] * 3
    numbers = [round(number, 3) for number in numbers[:250]] + numbers[250:]
    table = read("a,x\n" + "".join(f"{label},{number!r}\n" for number in numbers) + f'b,"{odd}"\nc,1\n')
    assert table.columns["x"].cells.labels == (odd,)
    np.testing.assert_array_equal(table.columns["x"].try_numbers().values, [*numbers, NAN, 1])
    assert table.place(304) == f"line {306 + odd.count(chr(10))}"
