"""Says whether a kernel.py from an unknown source is only kernels, without running any of it.

Triton translates the body of a kernel rather than running it. But it does call what the body names,
so the body may reach only its own variables, other kernels, and the functions of its languages.
"""

from __future__ import annotations

import ast
import importlib
from types import ModuleType

from .protocol import Argument, Request

_GLUON = "triton.experimental.gluon"
_IMPORTS = {
    ast.dump(ast.parse(line).body[0])
    for line in (
        "import triton",
        "import triton.language as tl",
        "from triton.experimental import gluon",
        f"from {_GLUON} import language as gl",
        f"from {_GLUON}.language.nvidia import ampere, blackwell, hopper",
    )
}
# The modules that those lines name, and that a body may use.
_LANGUAGES = {
    "tl": "triton.language",
    "gl": f"{_GLUON}.language",
    **{name: f"{_GLUON}.language.nvidia.{name}" for name in ("ampere", "blackwell", "hopper")},
}
_IMPORTED = {"triton", "gluon", *_LANGUAGES}
_JIT, _CONSTEXPR = (
    {ast.dump(ast.parse(text, mode="eval").body) for text in texts}
    for texts in (("triton.jit", "gluon.jit"), ("tl.constexpr", "gl.constexpr"))
)
_BUILTINS = {"range", "float", "int", "min", "max"}
_METHODS = {
    *("to", "load", "store", "index", "slice", "permute", "reshape", "gather", "get_reg_layout"),
    *(f"atomic_scatter_{name}" for name in ("add", "max", "min", "and", "or", "xor")),
}
_OPTIONS = {
    *("num_warps", "num_stages", "num_ctas", "maxnreg", "enable_fp_fusion"),
    *("matrix_instr_nonkdim", "kpack", "waves_per_eu"),
}
# What else Python has could bring in a name, or be evaluated as it stands.
_SYNTAX = (
    ast.AnnAssign,
    *(ast.Assign, ast.AugAssign, ast.Expr, ast.For, ast.While, ast.If, ast.Return, ast.Pass),
    *(ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Constant),
    *(ast.Tuple, ast.List, ast.Subscript, ast.Slice, ast.keyword),
    *(ast.operator, ast.boolop, ast.unaryop, ast.cmpop, ast.expr_context),
)


def has_only_kernels(request: Request) -> bool:
    try:
        statements = ast.parse(request.text.encode()).body
    except (SyntaxError, ValueError):
        return False
    rest = [each for each in statements if ast.dump(each) not in _IMPORTS]
    kernels = [each for each in rest if isinstance(each, ast.FunctionDef)]
    names = {each.name for each in kernels}
    return (
        len(kernels) == len(rest)
        and not names & _IMPORTED
        and set(request.options) <= _OPTIONS
        and all(map(_is_switch, request.environment.items()))
        and all(map(_is_plain_argument, request.arguments))
        and all(_is_kernel(each, names) for each in kernels)
    )


def _is_switch(variable: tuple[str, str]) -> bool:
    """One that turns a part of AMD's pipeline on or off."""
    name, value = variable
    return name.startswith(("TRITON_HIP_USE_", "AMDGCN_USE_")) and value in ("0", "1")


def _is_plain_argument(argument: Argument) -> bool:
    """A constexpr can otherwise name any global of the module."""
    return not isinstance(argument.value, (dict, list)) and not argument.items


def _is_kernel(function: ast.FunctionDef, kernels: set[str]) -> bool:
    """Python itself evaluates the decorators, defaults and annotations."""
    head = function.args
    extras = [head.posonlyargs, head.vararg, head.kwonlyargs, head.kwarg, head.defaults]
    annotations = {ast.dump(each.annotation) for each in head.args if each.annotation}
    is_bare = not any([*extras, function.returns, getattr(function, "type_params", None)])
    is_jit = len(function.decorator_list) == 1 and ast.dump(function.decorator_list[0]) in _JIT
    variables = {each.arg for each in head.args} | {
        node.id
        for node in ast.walk(function)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    # A variable that is read before it is assigned would be looked up among these.
    is_shadowing = any(name in _IMPORTED or name.startswith("__") for name in variables)
    body = _Body(variables, kernels)
    is_plain = all(map(body.allows, function.body))
    return is_bare and is_jit and annotations <= _CONSTEXPR and not is_shadowing and is_plain


class _Body:
    def __init__(self, variables: set[str], kernels: set[str]) -> None:
        self._callable = _BUILTINS | kernels
        self._variables = variables

    def allows(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name):
            return node.id in self._variables | self._callable
        if isinstance(node, ast.Attribute):
            return _is_in_language(node) or node.attr in _METHODS and self.allows(node.value)
        if isinstance(node, ast.Call):
            is_known = isinstance(node.func, ast.Name) and node.func.id in self._callable
            is_allowed = is_known or isinstance(node.func, ast.Attribute)
        else:
            # Python 3.8 wraps each index in a node of its own.
            is_allowed = isinstance(node, _SYNTAX) or type(node).__name__ in ("Index", "ExtSlice")
        return is_allowed and all(map(self.allows, ast.iter_child_nodes(node)))


def _module_named(node: ast.expr) -> ModuleType | None:
    """Such as `tl` or `hopper.tma`, but no module that Triton happens to import."""
    if isinstance(node, ast.Name) and node.id in _LANGUAGES:
        try:
            return importlib.import_module(_LANGUAGES[node.id])
        except ImportError:
            return None
    if not isinstance(node, ast.Attribute) or node.attr.startswith("_"):
        return None
    module = getattr(_module_named(node.value), node.attr, None)
    is_gluons = isinstance(module, ModuleType) and module.__name__.startswith(_LANGUAGES["gl"])
    return module if is_gluons else None


def _is_in_language(node: ast.Attribute) -> bool:
    """Such as `tl.load` and `tl.PropagateNan.ALL`."""
    owner = node.value
    if isinstance(owner, ast.Attribute) and owner.attr == "PropagateNan":
        return node.attr.isupper() and _is_in_language(owner)
    if isinstance(owner, ast.Attribute) and owner.attr == "PaddedSharedLayout":
        return node.attr == "with_identity_for" and _is_in_language(owner)
    module = _module_named(owner)
    if module is None or node.attr.startswith("_"):
        return False
    # What this release lacks can do no harm.
    member = getattr(module, node.attr, None)
    return member is None or getattr(member, "__module__", "").startswith("triton.")
