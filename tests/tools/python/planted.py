"""Cases with a planted fault, which need no compiler, and text that would break out of a report."""

import json
import math
import struct

HOSTILE = (
    "<img src=x onerror=alert(1)>\"'&amp; {0} ``` | '''$(touch owned) `touch owned` "
    "'); DROP TABLE findings; -- ]]> <!-- \\"
)
# What no file's name can hold, and what XML has no way to write.
WORSE = HOSTILE + " </pre></script><script>alert(1)</script> \x1b[31m\x01\uffff"

PYTHON = """@triton.jit
def copy(x, y):
    at = tl.program_id(0) * 256 + tl.arange(0, 256)
    value = tl.load(x + at)
    tl.store(y + at, value)
"""

LAYOUT = (
    "#ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>"
)

IR = """module attributes {"ttg.num-warps" = 4 : i32} {
tt.func public @KERNEL(%x: !tt.ptr<i32>, %y: !tt.ptr<i32>) {
  %block = tt.get_program_id x : i32 AT3
  %size = arith.constant 256 : i32
  %start = arith.muli %block, %size : i32 AT3
  %starts = tt.splat %start : i32 -> INTEGERS AT3
  %range = tt.make_range {start = 0 : i32, end = 256 : i32} : INTEGERS AT3
  %at = arith.addi %starts, %range : INTEGERS AT3
  %three = arith.constant dense<3> : INTEGERS
  %swaps = arith.constant dense<SWAPS> : INTEGERS
  %eighth = arith.shrui %at, %three : INTEGERS AT4
  %flip = arith.andi %eighth, %swaps : INTEGERS AT4
  %from = arith.xori %at, %flip : INTEGERS AT4
  %xs = tt.splat %x : !tt.ptr<i32> -> POINTERS AT4
  %in = tt.addptr %xs, %from : POINTERS, INTEGERS AT4
  %value = tt.load %in : POINTERS AT4
  %ys = tt.splat %y : !tt.ptr<i32> -> POINTERS AT5
  %out = tt.addptr %ys, %at : POINTERS, INTEGERS AT5
  tt.store %out, %value : POINTERS AT5
  tt.return
} loc("FILE":2:0)
}
"""


def write_npy(path, shape, values, descr="<i4", code="i"):
    header = repr({"descr": descr, "fortran_order": False, "shape": tuple(shape)}).encode() + b"\n"
    data = struct.pack(f"<{len(values)}{code}", *values)
    path.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data)


def _ir(kernel, file, encoding, swaps):
    text = IR.replace("INTEGERS", f"tensor<256xi32{encoding}>").replace("SWAPS", swaps)
    text = text.replace("POINTERS", f"tensor<256x!tt.ptr<i32>{encoding}>")
    for line in "345":
        text = text.replace("AT" + line, f'loc("FILE":{line}:4)')
    quoted = "".join(f"\\{byte:02X}" for byte in kernel.encode())
    return text.replace("FILE", file).replace("KERNEL", f'"{quoted}"')


def swapped_copy(folder, shape=(16, 16), *, name="", comment="", file="kernel.py", python=PYTHON):
    """A copy of x, which counts from 1, to y. In ttgir, lanes 4 to 7 of each eight swap their two
    registers. `name` goes into every name, and `comment` into every text."""
    folder.mkdir(parents=True)
    size = math.prod(shape)
    write_npy(folder / "x.npy", shape, range(1, size + 1))
    write_npy(folder / "y.npy", shape, [0] * size)
    stages = {stage: f"kernel{name}.{stage}" for stage in ("source", "ttgir")}
    for stage, encoding, swaps in (("source", "", "0"), ("ttgir", ", " + LAYOUT, "1")):
        text = _ir("copy" + name, file, encoding, swaps) + f"// {comment}\n"
        (folder / stages[stage]).write_text(text, encoding="utf-8")
    (folder / "kernel.py").write_bytes(
        python.replace("x + at)", "x + at)  # " + comment).encode() + b"# \xff\n"
    )
    case = {
        "format": 1,
        "kernel": "copy" + name,
        "python": "kernel.py",
        "target": "sm_80",
        "grid": [size // 256],
        "args": [{"name": each + name, "type": "*i32", "data": each + ".npy"} for each in "xy"],
        "compiled": {"num_warps": 4, "stages": stages},
        "observed": {"device": "GPU" + comment, "buffers": {"y" + name: "x.npy"}},
    }
    (folder / "case.json").write_text(json.dumps(case))
    return folder
