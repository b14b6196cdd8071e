"""Reads the names and texts in a settings file, or in a module that serves as one."""

from __future__ import annotations

import ast
import json
import os
import re
from collections.abc import Iterator

# `name = value` or `name: value`, as .env, INI, TOML, YAML and JSON all write it.
ENTRY = re.compile(
    r"""(?m)^[ \t]*\[+[\w. -]+\]+[ \t]*$|(?:(?:export |- )?["']?(?P<name>[\w.-]+)["']?[ \t]*[=:](?!//)[ \t]*)?"""
    r"""(?:"(?P<escaped>(?:[^"\\\n]|\\.)*)"|'(?P<quoted>[^'\n]*)'"""
    r"""|(?P<bare>(?<!\S)- |[^\s"'#;{}\[\],](?:(?! #|, ?")[^\n])*)|(?=[\[{]))|[#;].*"""
)


def entries_of(text: str, path: str) -> Iterator[tuple[str, str]]:
    """Each text after its name. One with no name, such as an item of a list, has the last that came before it."""
    name = os.path.basename(path)
    return _literals_in(ast.parse(text), name) if path.endswith(".py") else _entries_in(text, name)


def _entries_in(text: str, name: str) -> Iterator[tuple[str, str]]:
    for found in ENTRY.finditer(text):
        name = found["name"] or name
        value = (found["quoted"] or found["bare"] or _unescaped(found["escaped"] or "")).strip()
        if found["name"] or not found["bare"]:
            yield name, value
        elif value.endswith("]"):
            yield from ((name, item.strip()) for item in value[:-1].split(","))
        elif not value.endswith(":") and value != "-":
            yield name, value


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"'))
    except ValueError:
        return text


def _literals_in(node: ast.AST, name: str) -> Iterator[tuple[str, str]]:
    """The texts that a module or its classes assign, at any depth of a dict, a list or a call."""
    fields = vars(node)
    # Python 3.7 keeps a literal in `s`.
    literal = fields.get("value", fields.get("s"))
    if isinstance(literal, (str, bytes)):
        yield name, os.fsdecode(literal)
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values):
            labels = [text for _, text in _literals_in(key, name)] if key else []
            yield from _literals_in(value, labels[0] if labels else name)
    elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.keyword)) and node.value:
        target = fields["targets"][0] if "targets" in fields else fields.get("target")
        yield from _literals_in(node.value, fields.get("arg") or getattr(target, "id", name))
    elif not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Expr, ast.Compare)):
        for child in ast.iter_child_nodes(node):
            yield from _literals_in(child, name)
