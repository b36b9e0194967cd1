"""The manual's examples are run, and its links and tables are held against the code."""

import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.rig.stubs import ROOT
from webseam import ErrorCode, WebSettings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

DEFAULT_SERVER = "http://127.0.0.1:8000"

# The SearXNG commands are tested with a stand-in container engine, and the README's
# first command in a network namespace. Claude Code's is tested as a client set-up, and
# `serve` is started for the Python examples that need it.
TESTED_ELSEWHERE = re.compile(
    r"webseam searxng |webseam serve|duckduckgo|scripts/test|^claude "
)


def blocks(language):
    """Return a pytest parameter for each of the manual's blocks in this language."""
    fenced = re.compile(rf"(?ms)^```{language}\n(.*?)^```")
    return [
        pytest.param(code, id=page.stem)
        for page in PAGES
        for code in fenced.findall(page.read_text())
    ]


def client_set_ups():
    """Return a pytest parameter for the command that each MCP client is told to run."""
    manual = (ROOT / "docs/agents.md").read_text()
    [command] = re.findall(r"(?m)^claude mcp add .* -- (.*)", manual)
    set_ups = [pytest.param(shlex.split(command), id="claude")]
    for block in blocks("json"):
        [(key, servers)] = json.loads(block.values[0]).items()
        server = servers["webseam"]
        set_ups.append(pytest.param([server["command"], *server["args"]], id=key))
    return set_ups


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return [re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) for text in headings]


@pytest.fixture
def on_loopback(searx, searx_settings):
    """Return a function that points text at the local copy of the Python manual."""
    local_copy = f"{searx.pages_url}/python"
    return lambda text: text.replace("https://docs.python.org/3", local_copy)


@pytest.fixture
def webseam_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize("code", blocks("python"))
def test_python_runs(code, on_loopback, start_serve, tmp_path):
    if DEFAULT_SERVER in code:
        code = code.replace(DEFAULT_SERVER, start_serve().url)
    script = tmp_path / "test_example.py"
    script.write_text(on_loopback(code))
    command = [sys.executable, script]
    if re.search(r"(?m)^(class Test|def test_)", code):
        command = [sys.executable, "-m", "pytest", "-p", "no:asyncio", script]

    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert done.stdout.strip() not in ("", "None")


@pytest.mark.parametrize("code", blocks("sh"))
def test_commands_run(code, on_loopback, cli):
    for line in on_loopback(code).splitlines():
        if TESTED_ELSEWHERE.search(line):
            continue
        program, *arguments = shlex.split(line)
        assert program in ("webseam", "scripts/webseam")
        done = cli(*arguments)
        assert done.returncode == 0, done.stderr
        assert done.stdout


@pytest.mark.parametrize("session", blocks("console"))
def test_commands_print_what_the_manual_shows(session, on_loopback, cli):
    """Lines may be wrapped differently, and `...` stands for any text."""
    command, _, shown = on_loopback(session).partition("\n")
    done = cli(*shlex.split(command.removeprefix("$ webseam ")))
    printed = done.stdout + done.stderr

    leniency = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown, printed, leniency), printed


@pytest.mark.parametrize("code", blocks("yaml"))
def test_settings_are_valid_and_every_section_is_used(code, settings_file, cli):
    """A section that no plugin provides is added, to show that it would be noticed."""
    settings_file.write_text(code + "web-search-nonesuch:\n  timeout: 1\n")

    done = cli("providers")

    assert done.returncode == 0, done.stderr
    assert re.findall(r"(\S+) is unused", done.stderr) == ["web-search-nonesuch"]


@pytest.mark.usefixtures("webseam_on_path")
@pytest.mark.parametrize("command", client_set_ups())
async def test_client_set_ups_start_the_server(command):
    program, *arguments = command
    server = StdioServerParameters(command=program, args=arguments, env={**os.environ})
    async with Client(server) as client:
        listed = await client.list_tools()
    assert [tool.name for tool in listed.tools] == ["web_search", "web_fetch"]


@pytest.mark.usefixtures("webseam_on_path")
@pytest.mark.parametrize("code", blocks("bash"))
def test_the_line_for_bash_sets_up_completion(code):
    if not shutil.which("bash"):
        pytest.skip("This needs bash")
    [line] = [line for line in code.splitlines() if "bash_source" in line]
    press_tab = """
        COMP_WORDS=(webseam search --time)
        COMP_CWORD=2
        read -r -a registered < <(complete -p webseam)
        "${registered[-2]}" webseam
        echo "${COMPREPLY[@]}"
    """

    done = subprocess.run(
        ["bash", "-c", line + press_tab], capture_output=True, text=True
    )

    assert done.stdout == "--time-range\n", done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    for path, anchor in links:
        target = page.parent / (path or page.name)
        assert target.is_file()
        if anchor:
            assert anchor in anchors(target)


def test_every_error_code_is_in_the_manual():
    manual = (ROOT / "docs/errors.md").read_text()
    assert [code for code in ErrorCode if f"`{code}`" not in manual] == []


def test_every_web_setting_is_in_the_manual():
    manual = (ROOT / "docs/settings.md").read_text()
    keys = WebSettings().model_dump(by_alias=True)
    assert [key for key in keys if f"`{key}" not in manual] == []
