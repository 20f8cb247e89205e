"""Writes spec-reference.md and spec.schema.json from the spec's models: python docs/reference/make_reference.py"""

import json
import re
from pathlib import Path
from typing import Any

from reportgen.document.outline import SECTION_NAMES
from reportgen.spec.schema import spec_schema

Schema = dict[str, Any]
KINDS = ("MonitoringSpec", "ValidationSpec", "CommitteeSpec")
PLAIN = {"string": "text", "number": "number", "integer": "whole number", "boolean": "true or false"}
OPENING = """# Spec reference

Made from the spec's models by `python docs/reference/make_reference.py`.

A spec is YAML. An unknown key is an error, and a key with nothing under it takes its default. Paths are relative to the
spec. Where a list is wanted, one value will usually do.
"""


def title_of(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).capitalize()


def schema() -> str:
    return spec_schema(SECTION_NAMES)


def type_of(schema: Schema) -> str:
    if "$ref" in schema:
        title = title_of(schema["$ref"].split("/")[-1])
        return f"[{title}](#{title.lower().replace(' ', '-')})"
    if "anyOf" in schema:
        # The first form is the full one.
        return type_of(schema["anyOf"][0])
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum", [schema.get("const")]))
    if schema["type"] == "array":
        return f"list of {type_of(schema['items'])}"
    if schema["type"] == "object":
        return f"map to {type_of(schema['additionalProperties'])}"
    return (
        "date" if schema.get("format") == "date" else PLAIN["string" if "string" in schema["type"] else schema["type"]]
    )


def table_of(name: str, section: Schema, keys: list[str]) -> str:
    lines = [
        f"## {title_of(name)}",
        "",
        section["description"],
        "",
        "| Key | Type | Default | Meaning |",
        "|---|---|---|---|",
    ]
    for key in keys:
        field = section["properties"][key]
        default = "" if field.get("default") in (None, []) else f"`{json.dumps(field['default']).strip(chr(34))}`"
        default = "required" if key in section.get("required", []) else default
        lines.append(f"| `{key}` | {type_of(field)} | {default} | {field.get('description', 'See its own table.')} |")
    return "\n".join([*lines, ""])


def reference() -> str:
    sections = json.loads(schema())["$defs"]
    kinds = [sections[name]["properties"] for name in KINDS]
    shared = [key for key in kinds[0] if all(own.get(key) == kinds[0][key] for own in kinds)]
    tables = [table_of("EverySpec", sections[KINDS[0]] | {"description": "Keys that every kind has."}, shared)]
    # The list grows as each table names further sections.
    order = list(KINDS)
    for name in order:
        order += [
            own for own in dict.fromkeys(re.findall(r"\$defs/(\w+)", json.dumps(sections[name]))) if own not in order
        ]
        keys = [key for key in sections[name]["properties"] if name not in KINDS or key not in shared]
        tables.append(table_of(name, sections[name], keys))
    return "\n".join([OPENING, *tables])


FILES = {"spec-reference.md": reference, "spec.schema.json": schema}

if __name__ == "__main__":
    for file, make in FILES.items():
        Path(__file__).with_name(file).write_bytes(make().encode())
