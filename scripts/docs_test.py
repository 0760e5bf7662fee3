"""Holds the manual to the code, where a program can."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# support.md leaves what these folders lack to their own pages.
LISTED_ELSEWHERE = ("src/vulkan", "src/image", "src/api/tex", "src/api/win32")

STRING = r'"(?:[^"\\]|\\.)*"'
# The feature is the first string, or named constant, among the arguments.
REFUSAL = re.compile(
    rf'(?:[nN]otImplemented\(|refuse\(__func__)[^;"]*?(?:((?:{STRING}\s*)+)[^;]*|\b(k[A-Z]\w+))'
)


def sources(*folders: str) -> list[Path]:
    files = [
        path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cpp")
    ]
    return [
        path
        for path in files
        if not re.search(r"_test\.|/test_|/testing/|/fuzz/", str(path.relative_to(ROOT)))
    ]


def refused_features(text: str) -> set[str]:
    """What follows "Weft does not implement" in a source's messages, with {} for what is filled in."""
    text = re.sub(r'(?<=notImplemented\()"\w+",', "", text)
    features = set()
    for strings, constant in REFUSAL.findall(text):
        if named := constant and re.search(rf"\b{constant} = ({STRING})", text):
            strings = named[1]
        if strings:
            feature = "".join(each[1:-1] for each in re.findall(STRING, strings))
            features.add(feature.split("; ")[0] + ("{}" if feature.endswith(" ") else ""))
    return features


def describes(item: str, feature: str) -> bool:
    return re.fullmatch(".+".join(map(re.escape, feature.split("{}"))), item) is not None


def section(heading: str) -> str:
    return (ROOT / "docs/support.md").read_text().split(f"\n## {heading}\n")[1].split("\n#")[0]


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class SupportTest(unittest.TestCase):
    def setUp(self) -> None:
        cells = re.findall(r"^\| .+? \| (.+) \|$", section("Not implemented").replace("`", ""), re.MULTILINE)[
            1:
        ]
        self.items = {item for cell in cells for item in cell.split("; ")}
        files = [
            path for path in sources("src") if not str(path.relative_to(ROOT)).startswith(LISTED_ELSEWHERE)
        ]
        self.features = set().union(*(refused_features(path.read_text()) for path in files))
        self.assertIn("ray tracing", self.features)

    def test_lists_everything_that_the_code_refuses(self) -> None:
        self.assertEqual({each for each in self.features if "{}" not in each} - self.items, set())

    def test_lists_nothing_that_the_code_has(self) -> None:
        stale = [item for item in self.items if not any(describes(item, each) for each in self.features)]
        self.assertEqual(sorted(stale), [])

    def test_names_the_newest_interfaces(self) -> None:
        named = re.findall(r"`(I\w+?)(\d?)`", section("Interfaces"))
        code = set(re.findall(r"\w+", "".join(path.read_text() for path in sources("src/api"))))
        self.assertIn(("ID3D11Device", "1"), named)
        for stem, version in named:
            self.assertIn(stem + version, code)
            self.assertNotIn(f"{stem}{int(version or 0) + 1}", code)


class ManualTest(unittest.TestCase):
    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name} links to {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{page.name} links to {path}")

    def test_the_readme_lists_every_page(self) -> None:
        readme = PAGES[0].read_text()
        self.assertEqual([page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme], [])

    def test_names_every_variable_that_the_library_reads(self) -> None:
        manual = set(re.findall(r"WEFT_\w+", "".join(page.read_text() for page in PAGES)))
        read = set(re.findall(r'"(WEFT_[A-Z_]+)"', "".join(path.read_text() for path in sources("src"))))
        self.assertIn("WEFT_THREADS", read)
        self.assertEqual(sorted(read - manual), [])

    def test_names_every_command_of_dev(self) -> None:
        commands = re.findall(
            r"^  ([a-z-]+)\)$", (ROOT / "dev").read_text().split("case $command")[1], re.MULTILINE
        )
        page = (ROOT / "docs/building.md").read_text()
        self.assertIn("demo", commands)
        self.assertEqual([name for name in commands if f"`./dev {name}" not in page], [])


if __name__ == "__main__":
    unittest.main()
