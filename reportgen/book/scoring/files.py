"""Tells a model file's format, and hands it to its reader."""

import re
from pathlib import Path

from reportgen.book.scoring.base import Scorer, as_input_error
from reportgen.book.scoring.catboost_cbm import read_catboost
from reportgen.book.scoring.fitted import Fitted
from reportgen.book.scoring.lightgbm_text import read_lightgbm
from reportgen.book.scoring.onnx_graph import read_onnx
from reportgen.book.scoring.rating_table import read_tariff
from reportgen.book.scoring.xgboost_json import read_xgboost
from reportgen.errors import InputError
from reportgen.spec import BookSpec, Run
from reportgen.spec.scoring import ModelFile
from reportgen.text import read_bytes

MAX_BYTES = 2_000_000_000
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet")
HOW_TO_SAVE = (
    "Save it with the library's own save_model (CatBoost as .cbm, LightGBM's booster as text, XGBoost as .json), "
    "as ONNX, or as a rating table."
)
_PICKLES = (".pkl", ".pickle", ".joblib", ".skops", ".dill", ".pt", ".pth")


def read_model(given: ModelFile, run: Run[BookSpec], *, is_by_exposure: bool) -> Scorer:
    """`is_by_exposure` is true of a rate for each year of exposure, which may have been fitted with an offset."""
    path = run.path(given.model)
    if not path.is_file():
        raise InputError(
            f"{run.document.cite(given.model)}: there is no '{given.model}'. Paths are relative to the spec."
        )
    if path.suffix.lower() in TABLES:
        if unused := [key for key in ("inputs", "levels", "link") if getattr(given, key)]:
            raise InputError(f"{path.name}: a rating table takes no '{unused[0]}'. Remove it from score_with.")
        if given.offset not in (None, "none", "exposure"):
            raise InputError(f"{path.name}: a rating table cannot have a column as its 'offset'. Remove it.")
        return read_tariff(given, run)
    with as_input_error(f"{path.name}: this model cannot be read", f"Check that it is whole. {HOW_TO_SAVE}"):
        fitted = _read(path, given, seeks_offset=is_by_exposure and given.offset is None)
    return fitted.as_given(given, path.name, run.spec.data.columns.exposure)


def _read(path: Path, given: ModelFile, *, seeks_offset: bool) -> Fitted:
    content = read_bytes(path, MAX_BYTES)
    if path.suffix.lower() in _PICKLES or content.startswith(b"\x80"):
        raise InputError(f"{path.name}: a pickle can run any code, so none is ever loaded. {HOW_TO_SAVE}")
    if content.startswith(b"CBM1"):
        return read_catboost(content, path.name)
    if re.match(rb"(\xef\xbb\xbf)?tree\r?\n", content):
        return read_lightgbm(content, path.name)
    if content.startswith(b"{") and b"learner" in content[:200]:
        return read_xgboost(content, path.name, seeks_offset=seeks_offset)
    if path.suffix.lower() == ".onnx":
        return read_onnx(content, path.name, len(given.inputs))
    raise InputError(f"{path.name}: this is no model that can be read. {HOW_TO_SAVE}")
