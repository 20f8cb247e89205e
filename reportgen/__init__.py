"""Model-risk committee packs for insurance pricing models.

Each function's example is run in a folder where `reportgen demo` has been run, after these imports:

    >>> from pathlib import Path
    >>> import polars as pl
    >>> import reportgen
    >>> from reportgen.unmatched import unmatched_claims
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.common.errors import InputError

if TYPE_CHECKING:
    from reportgen.archive.verify import verify
    from reportgen.reproduction import reproduce
    from reportgen.workflows.applying import apply_remedy
    from reportgen.workflows.assessing import assess
    from reportgen.workflows.building import build
    from reportgen.workflows.rendering import load_results, render_again

__version__ = "0.4.1"
__all__ = ["InputError", "apply_remedy", "assess", "build", "load_results", "render_again", "reproduce", "verify"]
_MODULE_OF = {
    "apply_remedy": "workflows.applying",
    "assess": "workflows.assessing",
    "build": "workflows.building",
    "load_results": "workflows.rendering",
    "render_again": "workflows.rendering",
    "reproduce": "reproduction",
    "verify": "archive.verify",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `reportgen --help` need not wait for polars.
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'reportgen' has no attribute '{name}'")
    return getattr(import_module(f"reportgen.{_MODULE_OF[name]}"), name)
