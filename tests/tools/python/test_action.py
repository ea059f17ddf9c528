"""Runs the steps of action.yml as GitHub's runner does."""

import functools
import html.parser
import http.server
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import threading
import zipfile
from pathlib import Path
from types import SimpleNamespace

import markdown_it
import pytest
import yaml
from conftest import CASES, NEWEST, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
EXPRESSION = r"\$\{\{ (\S+) \}\}"

STRAY = """
import numpy as np
from kernels import add
x = np.zeros(64, np.float32)
add[(2,)](x, x, x.copy(), 128, BLOCK=64)
"""


def make_wheel(trisect, folder):
    """Gives a wheel of the program under test, under the name that a release has."""
    version = trisect("--version").stdout.split()[1]
    tag, info = f"py3-none-manylinux_2_28_{platform.machine()}", f"trisect-{version}.dist-info"
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / f"trisect-{version}-{tag}.whl", "w") as wheel:
        program = zipfile.ZipInfo(f"trisect-{version}.data/scripts/trisect")
        program.external_attr = 0o100755 << 16
        wheel.writestr(program, f'#!/bin/sh\nexec {shlex.quote(trisect.binary)} "$@"\n')
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: trisect\nVersion: {version}"
        )
        wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}")
        wheel.writestr(f"{info}/RECORD", "")
    return Path(wheel.filename)


class Job:
    def __init__(self, trisect):
        self.trisect, self.temp = trisect, trisect.folder / "runner"
        self.wheel = os.environ.get("TRISECT_TEST_WHEEL") or make_wheel(trisect, self.temp / "dist")
        self.temp.mkdir(exist_ok=True)
        self.action, self.repository, self.server = ROOT, "", ""

    def __call__(self, **given):
        given = {"wheel": self.wheel, **{key.replace("_", "-"): given[key] for key in given}}
        assert set(given) <= set(ACTION["inputs"])
        context = {"github.action_repository": self.repository}
        for name, declared in ACTION["inputs"].items():
            context[f"inputs.{name}"] = str(given.get(name, declared.get("default", "")))

        def expand(text):
            return re.sub(EXPRESSION, lambda match: context[match.group(1)], text)

        files = {name: self.temp / name for name in ("OUTPUT", "PATH", "STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        log = ""
        for step in ACTION["runs"]["steps"]:
            variables = {
                **self.trisect.environment,
                **{f"GITHUB_{name}": str(file) for name, file in files.items()},
                "GITHUB_ACTION_PATH": str(self.action),
                "GITHUB_SERVER_URL": self.server,
                "RUNNER_TEMP": str(self.temp),
                "PATH": ":".join([*files["PATH"].read_text().splitlines(), os.environ["PATH"]]),
                **{name: expand(value) for name, value in step["env"].items()},
            }
            del variables["TRISECT_BINARY"]
            ran = subprocess.run(
                [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=self.trisect.folder / expand(step["working-directory"]),
                env=variables,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            log += ran.stdout
            written = files["OUTPUT"].read_text()
            for name, _, value in re.findall(r"^(\w+)<<(\w+)\n(.*?)\n\2$", written, re.M | re.S):
                context[f"steps.{step['id']}.outputs.{name}"] = value
            if ran.returncode:
                break
        outputs = {
            name: context.get(re.fullmatch(EXPRESSION, declared["value"]).group(1))
            for name, declared in ACTION["outputs"].items()
        }
        summary = files["STEP_SUMMARY"].read_text()
        print(log, summary)
        return SimpleNamespace(status=ran.returncode, log=log, summary=summary, **outputs)

    def folder_of(self, *names):
        for name in names:
            shutil.copytree(CASES / name, self.trisect.folder / "kept" / name)
        return "kept"


@pytest.fixture
def job(trisect):
    return Job(trisect)


@pytest.fixture
def server(tmp_path):
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), files) as running:
        threading.Thread(target=running.serve_forever).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_no_script_holds_an_expression():
    assert not any("${{" in step["run"] for step in ACTION["runs"]["steps"])


def test_the_manual_names_each_input_and_output():
    rows = re.findall(r"^\| `([\w-]+)` \|", (ROOT / "docs/action.md").read_text(), re.M)
    assert {*ACTION["inputs"], *ACTION["outputs"]} <= set(rows)


def test_a_right_program_passes(job, trisect):
    ran = job(
        command=f"cd .\n{trisect.python()} -m launches",
        target="sm_80",
        capture_flags="--device cpu --kernel 'add*'",
    )
    assert (ran.status, ran.result, json.loads(ran.counts)) == (0, "passed", {"agree": 2})
    assert ran.summary.startswith("## trisect: passed\n\n2 cases: 2 agree.")
    assert "left out" in ran.summary
    report = json.loads(Path(ran.reports, "report.json").read_text())
    assert {each["target"] for each in report["results"]} == {"sm_80"}
    assert Path(ran.reports, "report.html").exists() and Path(ran.reports, "junit.xml").exists()
    assert len(list(Path(ran.cases).glob("add-*/case.json"))) == 2


def test_a_miscompile_fails_and_is_named(job, trisect):
    command = f"{trisect.python('3.6.0')} {ROOT}/docs/lookahead.py"
    ran = job(command=command, capture_flags="--device cpu", triton="3.6.0")
    assert (ran.status, ran.result) == (1, "failed")
    assert re.search(r"diverges.*keep_visible.*llir, convert-triton-gpu-to-llvm", ran.summary)
    assert "::error title=trisect::1 case: 1 diverges." in ran.log


def test_a_fault_of_the_kernel_always_fails(job, trisect):
    command = f"{trisect.python()} {trisect.write('stray.py', STRAY)}"
    job(command=command, cases="saved", capture_flags="--device cpu")
    ran = job(cases="saved", allow_unjudged="true")
    assert (ran.status, ran.result, json.loads(ran.counts)) == (1, "failed", {"undefined": 1})


def test_a_command_that_fails_is_still_judged(job, trisect):
    command = f"{trisect.python()} -m launches\nfalse\necho unreached"
    ran = job(command=command, capture_flags="--device cpu --kernel add")
    assert (ran.status, ran.result, json.loads(ran.counts)) == (2, "error", {"agree": 2})
    assert "The command failed, with the status 1." in ran.summary
    assert "unreached" not in ran.log


def test_an_upgrade_fails_only_for_what_it_breaks(job, trisect):
    trisect.python("3.6.0")
    shutil.copy(ROOT / "docs/lookahead.py", trisect.folder)
    trisect.capture("lookahead.py")
    ran = job(cases="cases", triton=NEWEST, against="3.6.0")
    assert (ran.status, json.loads(ran.counts)) == (0, {"fixed": 1})
    ran = job(cases="cases", triton="3.6.0", against=NEWEST)
    assert (ran.status, json.loads(ran.counts)) == (1, {"broken": 1})
    assert "convert-triton-gpu-to-llvm" in ran.summary


def test_the_summary_says_that_blocks_were_left_out(job):
    ran = job(cases=job.folder_of("center-rows"), diff_flags="--blocks 0 --llc llc-19")
    assert (ran.status, ran.result) == (0, "passed")
    assert "In 1, only some of the blocks were checked." in ran.summary
    assert re.search(r"only 1 of the \d+ blocks were checked", ran.summary)


def test_an_unjudged_case_fails_unless_it_is_allowed(job, trisect):
    trisect.write("project/one.ttir", (CASES / "tile-product/kernel.ttir").read_text())
    ran = job(cases="one.ttir", working_directory="project")
    assert (ran.status, ran.result) == (125, "unjudged")
    ran = job(cases="one.ttir", working_directory="project", allow_unjudged="true")
    assert (ran.status, ran.result) == (0, "unjudged")
    assert "::warning title=trisect::1 case: 1 inconclusive." in ran.log


class Page(html.parser.HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(markdown_it.MarkdownIt().enable("table").render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_names_stay_text(job, trisect):
    name = 'a|b `c` <i>*d* [e](f) &lt; "$(touch ran)"\n\n# g\n::error::h\nresult=passed'
    shutil.copytree(CASES / "negated-bits", trisect.folder / name / "case")
    ran = job(cases=name)
    assert (ran.status, ran.result, ran.cases) == (1, "failed", str(trisect.folder / name))
    assert not (trisect.folder / "ran").exists()
    page = Page(ran.summary)
    assert page.tags == {"h2", "p", "table", "tr", "th", "td", "code"}
    assert " ".join(name.split()) + "/case" in page.texts
    obeyed = re.sub(r"::stop-commands::(\w+)\n.*?\n::\1::", "", ran.log, flags=re.S)
    assert "::error::h" in ran.log and "::error::h" not in obeyed


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "give the input `command`, or `cases`"),
        ({"command": "true"}, "No launch of a Triton kernel was captured"),
        ({"cases": "absent"}, "absent"),
        ({"cases": CASES, "allow_unjudged": "yes"}, "'yes' is not true or false"),
        ({"cases": CASES, "diff_flags": "--fast"}, "not expected: --fast"),
        ({"cases": CASES, "diff_flags": "'"}, "diff-flags: No closing quotation"),
    ],
)
def test_bad_input_is_an_error(job, inputs, message):
    ran = job(**inputs)
    assert (ran.status, ran.result) == (2, "error")
    assert message in ran.summary and message in ran.log


def test_a_name_on_an_index_is_not_installed(job):
    ran = job(cases=CASES, wheel="trisect")
    assert ran.status == 2 and "trisect is not a .whl file" in ran.log


def test_the_default_is_the_wheel_of_its_own_release(job, trisect, server):
    job.repository, job.server = "OWNER/trisect", server
    cases = job.folder_of("center-rows")
    ran = job(cases=cases, wheel="")
    assert ran.status == 2 and "pip could not install" in ran.log

    release = f"OWNER/trisect/releases/download/v{trisect('--version').stdout.split()[1]}"
    wheel = make_wheel(trisect, trisect.folder / "site" / release)
    assert job(cases=cases, wheel="").result == "passed"
    url = f"{server}/{release}/{wheel.name}"
    assert job(cases=cases, wheel=url).result == "passed"
    assert job(cases=cases, wheel=f"{url}#sha256={'0' * 64}").status == 2


def test_a_copy_with_no_release_builds_its_source(job, trisect):
    job.action = trisect.folder / "copy"
    shutil.copytree(ROOT / "action", job.action / "action")
    shutil.copy(ROOT / "CMakeLists.txt", job.action)
    # The real build takes minutes, and has its own tests.
    wheel = make_wheel(trisect, trisect.folder / "built")
    trisect.script("copy/dev", f'[ "$*" = wheel ] && cp -r {wheel.parent} {job.action}/dist')
    assert job(cases=job.folder_of("center-rows"), wheel="").result == "passed"
