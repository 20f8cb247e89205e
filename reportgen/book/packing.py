"""Pickles in which a long array of floats with few distinct values takes about two bytes a row, exactly.

Exposures and a tariff's rates are such arrays, and packing them is quicker than writing them out.
"""

import io
import pickle
from typing import Any

import numpy as np

from reportgen.stats.cells import Floats, Ints

_PLACES = 1 << 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def packed(value: object) -> memoryview:
    file = io.BytesIO()
    _Packer(file, 5).dump(value)
    return file.getbuffer()


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if not (isinstance(value, np.ndarray) and value.dtype == np.float64 and value.size > _PLACES):
            return NotImplemented
        bits = value.view(np.uint64)
        places = bits * _MIXER
        places >>= 48
        table = np.zeros(_PLACES, np.uint64)
        table[places.view(np.int64)] = bits
        # Of the values that share a place, the last has it.
        ousted = table.take(places.view(np.int64)) != bits
        if np.count_nonzero(ousted) > len(bits) // 4:
            return NotImplemented
        used, others = np.flatnonzero(table), np.flatnonzero(ousted)
        return _unpacked, (used, table[used], places.astype(np.uint16), others, value[others])


def _unpacked(used: Ints, bits: Any, places: Any, others: Ints, their_values: Floats) -> Floats:
    table = np.zeros(_PLACES, np.uint64)
    table[used] = bits
    values = table.view(np.float64).take(places)
    values[others] = their_values
    return values
