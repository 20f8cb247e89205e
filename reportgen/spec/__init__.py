"""What the user asks for: frozen pydantic models, and their loading from YAML."""

from reportgen.spec.loader import Run, SpecLike, load
from reportgen.spec.run import BookSpec, CommitteeSpec, MonitoringSpec, PackSpec, Spec, ValidationSpec

__all__ = [
    "BookSpec", "CommitteeSpec", "MonitoringSpec", "PackSpec", "Run", "Spec", "SpecLike", "ValidationSpec", "load",
]  # fmt: skip
