"""The manual and the help say what the command does."""

import re
import shlex
import shutil

import pytest
from conftest import ROOT

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FLAG = r"(?<![\w=-])--[a-z][a-z-]*"


@pytest.fixture
def helps(trisect):
    overview = trisect("--help").stdout
    commands = re.findall(r"^  (\w+)  ", overview.partition("Commands:")[2], re.M)
    assert "diff" in commands
    return {"": overview, **{each: trisect(each, "--help").stdout for each in commands}}


def flags_of(help_text):
    return set(re.findall(FLAG, help_text.partition("Examples:")[0]))


def test_each_help_has_an_example_and_a_page(helps):
    for command, text in helps.items():
        assert f"Examples:\n  trisect {command}" in text
        assert (ROOT / re.search(r"docs/\w+\.md", text).group()).exists()
        assert f"trisect {command}" in PAGES[ROOT / "docs/commands.md"]


def test_the_commands_that_are_shown_use_flags_that_exist(helps):
    shown = r"(?:^ *(?:\$ |Next: )?|`)trisect (\w+) +([^`\n#]*)"
    for text in [*helps.values(), *PAGES.values()]:
        for command, words in re.findall(shown, text, re.M):
            own = re.sub(r"'[^']*'| -- .*", "", words)
            if command in helps:
                assert set(re.findall(FLAG, own)) <= flags_of(helps[command]), words


def test_each_flag_is_in_the_manual(helps):
    documented = set(re.findall(FLAG, "\n".join(PAGES.values())))
    for command, text in helps.items():
        assert flags_of(text) <= documented, command


def test_each_link_leads_somewhere():
    for path, text in PAGES.items():
        assert path.name == "README.md" or f"(docs/{path.name})" in PAGES[ROOT / "README.md"]
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.S)
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), f"{path.name}: {file}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.M)
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert not anchor or anchor in anchors, f"{path.name}: {file}#{anchor}"


def test_the_triage_begins_as_it_is_told(trisect):
    page = PAGES[ROOT / "docs/triage.md"]
    shutil.copy(ROOT / "docs/lookahead.py", trisect.folder)
    assert trisect.capture("lookahead.py", release="3.6.0").stdout.strip() in page
    command = re.search(r"^\$ trisect (diff cases/keep.*)", page, re.M).group(1)
    ran = trisect("diff", trisect.cases()[0]["at"], *shlex.split(command)[2:])
    for line in ran.stdout.splitlines():
        if re.match(r"  (llir|out\[)|Verdict|Signature", line):
            assert line in page
