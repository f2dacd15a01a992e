"""Arithmetic on features, as users write it in settings.

Python's parser reads a formula, but nothing runs it: its few steps are each one of the operations below, on floats.
"""

import ast
import re
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from rankstream.compiled import Floats
from rankstream.methods.normalising import normalised

_LONGEST, _DEEPEST = 2000, 100
_LARGEST = 1e100  # so that squares and weighted sums stay finite

_OPERATORS: dict[type[ast.AST], Callable[..., Floats]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
# By name and number of arguments.
_FUNCTIONS: dict[tuple[str, int], Callable[..., Floats]] = {
    ("abs", 1): np.abs,
    ("sqrt", 1): np.sqrt,
    ("exp", 1): np.exp,
    ("log", 1): np.log,
    ("log10", 1): np.log10,
    ("min", 2): np.minimum,
    ("max", 2): np.maximum,
    ("zscore", 1): partial(normalised, how="zscore"),
    ("percentile", 1): partial(normalised, how="percentile"),
    ("normal", 1): partial(normalised, how="normal"),
}

_Step = Callable[[Mapping[str, Floats], int], Floats]


class Formula:
    def __init__(self, text: str) -> None:
        """Raises ValueError, with the part that is wrong."""
        self.names: set[str] = set()
        if len(text) > _LONGEST:
            raise ValueError(f"a formula has {len(text):,} characters; expected at most {_LONGEST:,}")
        # Python's own ^ binds more loosely than +.
        source = re.sub(r"""('[^']*'|"[^"]*")|\^""", lambda found: found[1] or "**", " ".join(text.splitlines()))
        try:
            tree = ast.parse(source.strip(), mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise ValueError(f"the formula {text!r} cannot be read; a name with spaces needs quotes") from None
        if _depth(tree) > _DEEPEST:
            raise ValueError(f"a formula nests more than {_DEEPEST} operations")
        self._value = self._step(tree.body)

    def __call__(self, features: Mapping[str, Floats], entries: int) -> Floats:
        """NaN for an entry that lacks a feature, or for which a step has no finite value."""
        with np.errstate(all="ignore"):
            return self._value(features, entries)

    def _step(self, node: ast.expr) -> _Step:
        match node:
            case ast.Name(id=name) | ast.Constant(value=str(name)):
                self.names.add(name)
                return lambda features, entries: features[name] if name in features else np.full(entries, np.nan)
            case ast.Constant(value=int(number) | float(number)) if abs(number) <= _LARGEST:
                return lambda features, entries: np.full(entries, float(number))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return self._applied(_OPERATORS[type(op)], operand)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
                return self._applied(_OPERATORS[type(op)], left, right)
            case ast.Call(ast.Name(id=name), arguments, []) if (name, len(arguments)) in _FUNCTIONS:
                return self._applied(_FUNCTIONS[name, len(arguments)], *arguments)
        functions = ", ".join(f"{name}({', '.join('xy'[:count])})" for name, count in _FUNCTIONS)
        raise ValueError(
            f"a formula cannot hold {ast.unparse(node)!r}; expected features, numbers up to {_LARGEST:g}, "
            f"+ - * / ^, a comparison, or {functions}"
        )

    def _applied(self, operation: Callable[..., Floats], *operands: ast.expr) -> _Step:
        steps = [self._step(operand) for operand in operands]

        def value(features: Mapping[str, Floats], entries: int) -> Floats:
            arguments = [step(features, entries) for step in steps]
            result = operation(*arguments)
            return np.where((np.abs(result) <= _LARGEST) & ~np.isnan(arguments).any(axis=0), result, np.nan)

        return value


def _depth(tree: ast.AST) -> int:
    depth, nodes = 0, [tree]
    while nodes := [child for node in nodes for child in ast.iter_child_nodes(node)]:
        depth += 1
    return depth
