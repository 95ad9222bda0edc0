"""The ways in which people write a choice, or a yes and a no."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foragesim.tables import Sheet
from foragesim.tables.numbers import MISSING, is_number
from foragesim.tables.sheet import Labels

Coding = tuple[tuple[str, ...], tuple[str, ...]]
"""The labels that mean 0, and those that mean 1."""

SIDES: list[Coding] = [
    (("l", "left"), ("r", "right")),
    (("0",), ("1",)),
    (("1",), ("2",)),
    (("-1",), ("1",)),
]
FLAGS: list[Coding] = [
    (("0", "false", "f", "no", "n"), ("1", "true", "t", "yes", "y")),
    (("-1",), ("1",)),
]
VERDICTS: list[Coding] = [*FLAGS, (("reject", "rejected"), ("accept", "accepted"))]
FORCED: list[Coding] = [((*FLAGS[0][0], "free", ""), (*FLAGS[0][1], "forced"))]


def plain(label: object) -> str:
    """A label as it is compared: "LEFT" is "left", "+1.0" is "1", and "NA" is ""."""
    text = str(label).strip().lower().replace("−", "-")
    whole, _, decimals = text.replace(",", ".").partition(".")
    if is_number(text) and whole.lstrip("+-").isdecimal() and not decimals.strip("0"):
        return whole.removeprefix("+")
    return "" if text in MISSING else text


def decode(
    parts: Sequence[tuple[Sheet, str]], codings: list[Coding], meanings: tuple[str, str]
) -> tuple[np.ndarray, str]:
    """A column of each file as 0 or 1, by the one coding that fits all, and that coding."""
    columns = [sheet.labels(column) for sheet, column in parts]
    # A column of more labels than this is refused anyway, and may have millions.
    words = [[plain(v) for v in labels.values[:100].to_pylist()] for labels in columns]
    counts: dict[str, int] = {}
    for labels, own in zip(columns, words, strict=True):
        for word, count in zip(own, np.bincount(labels.codes).tolist(), strict=False):
            counts[word] = counts.get(word, 0) + count
    zero, one = max(codings, key=lambda c: sum(counts.get(word, 0) for word in c[0] + c[1]))
    seen = [[word for word in side if word in counts] or side[:1] for side in (zero, one)]
    said = ", ".join(
        f"{'/'.join(word or 'empty' for word in side)} = {meaning}"
        for side, meaning in zip(seen, meanings, strict=True)
    )
    decoded = []
    for (sheet, column), labels, own in zip(parts, columns, words, strict=True):
        values = np.full(len(labels.values), -1, np.int8)
        values[: len(own)] = [1 if word in one else 0 if word in zero else -1 for word in own]
        decoded.append(values[labels.codes])
        if (values < 0).any():
            if counts.keys() & {*zero, *one} - {""}:
                cause = f"is a third label, beside {said}. Correct it, or empty the cell."
            else:
                known = ", ".join(f"{a[0]}/{b[0]}" for a, b in codings)
                cause = f"is not a known way to say {' or '.join(meanings)}. Use one of: {known}."
            raise sheet.fault(column, decoded[-1] < 0, cause)
    return np.concatenate(decoded), said


def pooled(columns: Sequence[Labels]) -> Labels:
    """Labels from several files as one column, in which letter case makes no difference."""
    if len(columns) == 1 and _are_numerals(columns[0].values):
        return columns[0]
    values = pa.concat_arrays([labels.values for labels in columns])
    merged = pc.dictionary_encode(pc.utf8_lower(values)).indices.to_numpy()
    starts = np.cumsum([0, *(len(labels.values) for labels in columns)])
    codes = [merged[start:][c.codes] for start, c in zip(starts, columns, strict=False)]
    return Labels(np.concatenate(codes), values.take(first_rows(merged)))


def combined(columns: Sequence[Labels]) -> np.ndarray:
    """A number for each combination of labels, counting from 0 in order of appearance."""
    codes = columns[0].codes
    for more in columns[1:]:
        pairs = codes.astype(np.int64) * len(more.values) + more.codes
        codes = pc.dictionary_encode(pairs).indices.to_numpy()
    return codes


def joined(columns: Sequence[Labels]) -> Labels:
    """Several columns of labels as one, such as "rich / 12"."""
    if len(columns) == 1:
        return columns[0]
    codes = combined(columns)
    rows = first_rows(codes)
    parts = (labels.values.take(labels.codes[rows]) for labels in columns)
    return pooled([Labels(codes, pc.binary_join_element_wise(*parts, " / "))])


def categorical(labels: Labels) -> pd.Categorical:
    """Labels for pandas, which would make a Python string of each of a million numerals."""
    values = labels.values.cast(pa.int64()) if _are_numerals(labels.values) else labels.values
    return pd.Categorical.from_codes(labels.codes, values.to_pandas(), validate=False)


def _are_numerals(values: pa.Array) -> bool:
    """Whether the labels are very many, and all different whole numbers."""
    if len(values) < 10**6 or not pc.all(pc.match_substring_regex(values, "^[0-9]{1,18}$")).as_py():
        return False
    return bool(np.diff(np.sort(values.cast(pa.int64()).to_numpy())).all())


def first_rows(codes: np.ndarray) -> np.ndarray:
    """Where each of the codes 0, 1, 2, ... first occurs."""
    rows = np.zeros(codes.max(initial=-1) + 1, np.int32)
    rows[codes[::-1]] = np.arange(len(codes), dtype=np.int32)[::-1]
    return rows
