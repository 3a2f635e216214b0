"""Runs the manual's examples. Each page's run in order, in a folder with examples/ and build/."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def pages_with(text):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if text in page.read_text()], ids=lambda page: page.name
    )


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").symlink_to(BUILD)
    environment = os.environ | {
        "PATH": f"{BUILD}/apps/cli:{BUILD}/bench:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{BUILD}/meson-uninstalled",
    }

    def run(command):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", command],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        return done.stdout

    return run


@pages_with("\n    $ ")
def test_each_command_succeeds_and_prints_what_is_shown(shell, page):
    for command, shown in re.findall(r"^    \$ (.*)\n((?:    [^$].*\n)*)", page.read_text(), re.M):
        assert shell(command).startswith(re.sub(r"^    ", "", shown, flags=re.M))


@pytest.mark.skipif("AMORTIX_SANITIZED" in os.environ, reason="the library would need the sanitizer's flags")
@pages_with("```cpp")
def test_the_cpp_compiles_and_gives_the_values_in_its_comments(shell, tmp_path, page):
    code = "".join(re.findall(r"```cpp\n(.*?)```", page.read_text(), re.S))
    code = re.sub(r"^(\S.*?);  // == (.*)$", r"assert(((\1) == \2));", code, flags=re.M)
    if "int main" not in code:
        code = f"#include <amortix/amortix.h>\n#include <cassert>\n#include <iostream>\nint main() {{\n{code}}}"
    (tmp_path / "page.cpp").write_text(code)
    shell("c++ -std=c++20 page.cpp $(pkg-config --cflags --libs amortix) -o page && ./page")


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            text = Path(page.parent, target or page.name).read_text()
            anchors = [
                re.sub(r"[^\w -]", "", title).replace(" ", "-").lower() for title in re.findall(r"^#+ (.*)", text, re.M)
            ]
            assert not anchor or anchor in anchors, f"{page.name}: {target}#{anchor}"
