"""One compile, in a process of its own, which the compiler may well abort."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from .axes import print_claims
from .catalogue import Catalogue
from .kernel import describe_refusal, load_kernel
from .named import find_resumption, run_only
from .protocol import STAGES, BadInputError, Journal, Request, UnsupportedError
from .releases import Pipeline, ir, this_release
from .settings import declared, options_of, set_variables, variables_in_force
from .stepping import Stepper
from .trouble import errno_of_trouble
from .vetting import has_only_kernels


def run_job(request: Request, journal: Journal) -> None:
    if request.only_vets:
        journal.note("only kernels" if has_only_kernels(request) else "more than kernels")
        return
    stepper = Stepper(request, journal) if request.steps else None
    try:
        _compile(request, stepper, journal)
    except UnsupportedError as error:
        journal.note("unsupported", message=str(error))
    except BadInputError as error:
        journal.note("bad input", message=str(error))
    except Exception as error:
        if errno_of_trouble(error):
            raise
        message, line = describe_refusal(error, request.text)
        journal.note("exception", message=message, line=line)


def _begin(request: Request, pipeline: Pipeline, journal: Journal) -> tuple[Any, bool]:
    """What the first step takes, and whether that is Gluon's."""
    if request.start == "python":
        kernel = load_kernel(request)
        module = pipeline.front_end(kernel)
        journal.note("stage", name="source", text=str(module))
        return module, kernel.is_gluon
    if request.start in ("llir", "ptx"):
        return request.text, False
    journal.note("begin", name="parse")
    path = Path("kernel." + request.start)
    path.write_text(request.text, encoding="utf-8")
    module = pipeline.parse(str(path))
    # Triton asks this of a module with a kernel, and may abort on any other.
    has_kernel = re.search(r"tt\.func(?! private)", request.text) is not None
    is_for_a_launch = request.start == "ttgir" and has_kernel and not _stays_tile_ir(request)
    if is_for_a_launch and hasattr(module, "get_tensordesc_metadata"):
        pipeline.metadata["tensordesc_meta"] = module.get_tensordesc_metadata()
    return module, request.start == "source" and "num-warps" in declared(request)


def _stays_tile_ir(request: Request) -> bool:
    if request.named and request.named.kind == "only":
        return not any("to-llvm" in each for each in request.named.passes)
    return (bool(request.prints) or request.reads_claims) and request.until == "ttgir"


def _generic(module: Any) -> str:
    """Triton has no switch for this form, but falls back on it for a module that is not valid."""
    module.set_attr("stray", ir.builder(module.context).get_bool_attr(True))
    return re.sub(r"(?m)^(\}\) \{.*?)(, stray = true|stray = true(, )?)", r"\1", str(module))


def _compile(request: Request, stepper: Stepper | None, journal: Journal) -> None:
    journal.note("begin", name="source")
    unused_variables = set_variables(request)
    options = options_of(request)
    pipeline = this_release(request.target)(request.target, options)
    journal.note(
        "settings",
        unused_options=sorted(request.options.keys() - (options.keys() & pipeline.metadata.keys())),
        unused_variables=unused_variables,
        variables=variables_in_force(),
    )
    if stepper and request.lists_passes:
        catalogue = Catalogue(stepper, pipeline, pipeline.new_context())
        journal.note("listed", names=[name for _, name, _ in catalogue.usual if name])
        return
    current, is_gluon = _begin(request, pipeline, journal)
    if request.reads_claims:
        print_claims(current)
    if request.prints:
        journal.note(
            "printed", text=_generic(current) if request.prints == "generic" else str(current)
        )
    steps = pipeline.steps(is_gluon)
    first = 1 if request.start == "python" else STAGES.index(request.start) + 1
    if stepper and request.named:
        journal.note("begin", name=request.start)
        catalogue = Catalogue(stepper, pipeline, current.context)
        if request.named.kind == "only":
            journal.note("launch", facts=_launch_facts(pipeline.metadata))
            run_only(request.named, current, catalogue, stepper, journal)
            first = len(STAGES)
        else:
            stage, done = find_resumption(request.named, request, catalogue)
            stepper.left_out = set(range(done))
            # From the start of a step, the usual way will do.
            is_usual = not done and stage == STAGES[first]
            first = len(STAGES) if is_usual else STAGES.index(stage)
    for stage in STAGES[first : STAGES.index(request.until) + 1]:
        if stage in steps:
            journal.note("begin", name=stage)
            current = steps[stage](current)
            if stage != "amdgcn":
                journal.note("stage", name=stage, text=str(current))
            journal.note("launch", facts=_launch_facts(pipeline.metadata))
    journal.note("done", ptxas=pipeline.ptxas_command() if request.finds_ptxas else [])


def _launch_facts(metadata: dict[str, Any]) -> dict[str, Any]:
    facts = {key: metadata.get(key) for key in ("num_warps", "num_ctas", "shared")}
    facts["scratch"] = metadata.get("global_scratch_size") or 0
    facts["tensor_memory"] = metadata.get("tmem_size") or 0
    facts["tensor_maps"] = [
        {
            "swizzle": (0, 32, 64, 128)[entry["swizzle"]],
            "box": list(entry["block_size"]),
            "fp4_padded": bool(entry.get("fp4_padded")),
        }
        for entry in metadata.get("tensordesc_meta") or []
        if "swizzle" in entry
    ]
    return facts
