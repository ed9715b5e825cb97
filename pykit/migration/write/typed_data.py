"""Data typed into a script fill their lines, where the formatter gives each value its own."""

from __future__ import annotations

import ast

_FEWEST_VALUES = 8


def packed(code: str, width: int) -> str:
    """Formatted `code` with its long lists of plain values filled to `width`, and marked so."""
    lines = code.split("\n")
    simple = [n for n in ast.walk(ast.parse(code)) if isinstance(n, ast.Assign | ast.Expr)]
    for statement in sorted(simple, key=lambda node: -node.lineno):
        lists = [node.elts for node in ast.walk(statement) if _is_column(node)]  # type: ignore[attr-defined]
        if lists:
            lines[(statement.end_lineno or 0) - 1] += "  # fmt: skip"
        for values in sorted(lists, key=lambda values: -values[0].lineno):
            own = slice(values[0].lineno - 1, values[-1].lineno)
            lines[own] = _filled(lines[own], width)
    return "\n".join(lines)


def _is_column(node: ast.AST) -> bool:
    if not isinstance(node, ast.List) or len(node.elts) < _FEWEST_VALUES:
        return False
    plain = ast.Constant | ast.UnaryOp | ast.Attribute
    return all(
        isinstance(value, plain) and value.lineno == value.end_lineno == line
        for line, value in enumerate(node.elts, node.lineno + 1)
    )


def _filled(lines: list[str], width: int) -> list[str]:
    filled = lines[:1]
    for line in lines[1:]:
        if len(longer := f"{filled[-1]} {line.strip()}") <= width:
            filled[-1] = longer
        else:
            filled.append(line)
    return filled
