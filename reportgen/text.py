"""Reads the text files that users write."""

from pathlib import Path

from reportgen.errors import InputError


def encoding_of(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # Without the short list, detection is slow and takes Western European text for other code pages.
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if best is None:
        raise InputError(f"{name}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return best.encoding


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > limit:
        raise InputError(f"{path.name}: larger than {limit:,} bytes, which is the limit.")
    return data


def read_text(path: Path, limit: int) -> str:
    data = read_bytes(path, limit)
    return data.decode(encoding_of(data, path.name)).removeprefix("\ufeff")
