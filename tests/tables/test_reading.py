"""Tables give the same values however they were saved, or an error that says where and why."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foragesim.errors import InputError
from foragesim.tables import files, read_table

CLEAN = "species,energy,handling_time\nBruyère,1200.5,10\nDaucus,2.125,\nErica,30,12.5\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

fuzzed = settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)


def saved(text, encoding="utf-8"):
    Path("table.csv").write_bytes(text.encode(encoding))
    return "table.csv"


def assert_flowers(sheet):
    assert sheet.text(sheet.require("species")).tolist() == ["Bruyère", "Daucus", "Erica"]
    assert sheet.numbers(sheet.require("energy")).tolist() == [1200.5, 2.125, 30]
    np.testing.assert_equal(sheet.numbers(sheet.require("handling_time")), [10, np.nan, 12.5])


FORMS = {
    "clean": CLEAN,
    "semicolons": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "case and spaces": CLEAN.replace("handling_time", "Handling Time").replace(",", " , "),
    "title": 'Nectar, by species\n"Year",2024\n\n' + CLEAN,
    "padded title": "Nectar, by species;;\n;;\n" + GERMAN,
    "Excel's separator line": "sep=;\n" + GERMAN,
    "comments": "# from the field, 2024, plot 3\n" + CLEAN + "# the end\n",
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "totals": CLEAN + "\nTotal:,1232.625,22.5\n",
    "decomposed accents": CLEAN.replace("è", "e\u0300"),
    "short row": CLEAN.replace("2.125,", "2.125"),
    "missing marker": CLEAN.replace("2.125,", "2.125,#N/A"),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "German thousands": GERMAN.replace("1200,5", "1.200,5"),
    "French thousands": GERMAN.replace("1200,5", "1\u202f200,5"),
    "R's row names": "\n".join(f'"{i or ""}",{row}' for i, row in enumerate(CLEAN.split())),
    "notes": CLEAN.replace("\n", ',"one; two\nthree"\n'),
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_values(text):
    assert_flowers(read_table(saved(text)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_encodings(encoding):
    assert_flowers(read_table(saved(GERMAN, encoding)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["µg", "±", "×", "€", "½", "ÀÉ", "“x”"])
def test_a_lone_symbol_is_not_taken_for_another_encoding(name, encoding):
    assert read_table(saved(f"name,n\n{name},1\n", encoding)).text("name").tolist() == [name]


def test_an_accent_far_down_a_windows_file():
    sheet = read_table(saved("name,n\n" + f"{'x' * 99},1\n" * 50_000 + "Bruyère,2\n", "cp1252"))
    assert sheet.text("name")[-1] == "Bruyère"


def test_workbooks_parquet_and_frames():
    frame = pd.read_csv(saved(CLEAN))
    frame.to_parquet("table.parquet")
    with pd.ExcelWriter("table.xlsx") as book:
        pd.DataFrame({"Read me": ["first"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    for source in (
        frame,
        frame.set_index("species"),
        frame.astype(object),
        "table.parquet",
        "table.xlsx",
    ):
        assert_flowers(read_table(source))
    assert read_table("table.xlsx").place(0) == "table.xlsx, row 4"


def test_a_workbooks_numbers_are_never_in_doubt_but_its_text_can_be():
    book = openpyxl.Workbook()
    for row in (["typed", "text"], [1.234, "1.234"], [5, "5"]):
        book.active.append(row)
    book.save("table.xlsx")
    sheet = read_table("table.xlsx")
    assert sheet.numbers("typed").tolist() == [1.234, 5]
    with pytest.raises(InputError, match=r"row 2: text .1\.234. could have a decimal mark"):
        sheet.numbers("text")


def test_data_spread_over_sheets_is_not_half_read():
    with pd.ExcelWriter("table.xlsx") as book:
        for name in ("Ann", "Bo"):
            pd.DataFrame({"a": [1], "b": [2]}).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match='sheets "Ann" and "Bo" have the same columns'):
        read_table("table.xlsx")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,y\n1.234,1\n2.500,1\n", [1.234, 2.5]),  # commas between cells mean decimal points
        ("x;y\n1,234;1\n0,500;1\n", [1.234, 0.5]),
        ("x;y\n1,234;1,5\n7;1\n", [1.234, 7]),
        ("x;y\n1.234;1,5\n7;1\n", [1234, 7]),
        ("x;y\n1.234;1\n1.000.000;1\n", [1234, 1e6]),
        ("x;y\n1,234;1\n5000;1\n", [1.234, 5000]),
        ('x,y\n"1,234",1.5\n7,1\n', [1234, 7]),
        ("x\n1,5\n2,25\n", [1.5, 2.25]),
        ("x;y\n−1,5e2;1\n+,5;1\n", [-150, 0.5]),
    ],
)
def test_the_table_settles_the_decimal_mark(text, expected):
    assert read_table(saved(text)).numbers("x").tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;y\n7;1\n1.234;1\n", 'row 3: x "1.234" could have a decimal mark or a thousands mark'),
        ("x;y\n7;1\n1,234;1\n", 'row 3: x "1,234" could have'),
        ("x\ty\n1.234\t1\n", "row 2: .* could have"),
        ('x,y\n"1,234",1\n', "row 2: .* could have"),
        ('x,y\n1.234,"1,5"\n', "row 2: .* could have"),
        ("x;y\n1,5;1\n2,5;1\n3.5;1\n", "row 4: .* another decimal mark"),
        ("Title\n\nx,y\n1,1\n\n12 mg,1\n", 'row 6: x "12 mg" is not a number'),
        ("x,y\n1,1\ninf,1\n", 'row 3: x "inf" is not'),
        ("x,y\n1,1\n1e999,1\n", "row 3: .* is not finite"),
        ("x,y\n1,1\n2,1\n1,5,1\n3,1\n", "row 4: there are more cells than column names"),
        ("x,y\n1,5,1\n2,5,1\n", "row 2: there are more cells"),
        ('x,y\n1,"a\n2,b\n3,c\n', "quotation mark is not closed"),
        ("X,x ,y\n1,2,3\n", None),
        ("x,x\n1,2\n", '2 columns called "x"'),
        ("1,2\n3,4\n", "row 1: data begin, but no header"),
        ("\n\n", "is empty"),
        ("\0\1\2", "not a table"),
        ("PK\3\4broken", "not a readable workbook"),
        ("PAR1broken", "not a readable Parquet"),
    ],
)
def test_doubt_is_an_error_that_names_the_row(text, message):
    def read():
        sheet = read_table(saved(text))
        return sheet.numbers(sheet.require("x")).tolist()

    if message is None:  # an exact name wins over its look-alikes
        assert read() == [2]
        return
    with pytest.raises(InputError, match=f"^table.csv.*{message}"):
        read()


def test_names_stand_in_for_a_header():
    sheet = read_table(saved("A title\n1,NA,\n2,L,1\n3,R,0\n"), names=["trial", "side", "food"])
    assert sheet.numbers("trial").tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="has 3 columns, but 2 names"):
        read_table("table.csv", names=["trial", "side"])


def test_a_file_past_the_limit_is_refused_unread():
    with Path("huge.csv").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 2,000,000,000"):
        read_table("huge.csv")


@fuzzed
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.booleans())
def test_floats_come_back_exactly(values, german):
    text = "x,y\n" + "".join(f"{value!r},0.5\n" for value in values)
    text = text.replace(",", ";").replace(".", ",") if german else text
    assert read_table(saved(text)).numbers("x").tolist() == values


@fuzzed
@given(st.text('ab1.0,;\t"\n\r -é#', max_size=60) | st.binary(max_size=40), st.booleans())
def test_any_file_is_read_or_refused_in_one_line(content, named):
    Path("table.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    try:
        sheet = read_table("table.csv", ["a", "b"] if named else None)
        for name in sheet.header:
            assert len(sheet.text(sheet.require(name))) == len(sheet)
            assert not np.isinf(sheet.numbers(name)).any()
    except InputError as error:
        assert str(error).startswith("table.csv")
        assert "\n" not in str(error)
