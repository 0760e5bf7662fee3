"""Checks that each #include obeys the table of which folder may use which."""

import posixpath
import re
from pathlib import PurePosixPath

# The folders of src/, and what each may include directly. Permission is transitive.
# The API reaches the adapters only through core's factory.
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "platform": {"base"},
    "format": {"base"},
    "image": {"format"},
    "shader": {"base"},
    "hlsl": {"shader"},
    "core": {"format", "shader"},
    "debug": {"core"},
    "pipeline": {"core"},
    "reference": {"pipeline"},
    "inspect": {"reference"},
    "cpu": {"pipeline"},
    "vulkan": {"core"},
    "api": {"debug", "core", "hlsl", "image", "platform"},
}

# A test beside a source (NAME_test.cpp, or a helper test_NAME.h) may hold it against the reference adapter.
TESTS_MAY_INCLUDE = {"reference"}

# What the weft command, in tools/, may include besides the public headers.
TOOLS_MAY_INCLUDE = {"hlsl", "image"}
# And the names of the variables through which it switches the debug layer on, and the survey of adapters.
TOOLS_MAY_INCLUDE_HEADERS = {"debug/settings.h", "api/dxgi/survey.h"}

# Outside headers that, within src/, belong to one place.
CONFINED = [
    ("LLVM", re.compile(r"llvm(-c)?/"), "src/cpu/jit/"),
    ("Vulkan", re.compile(r"volk\.h|vulkan/vulkan|spirv/unified1/"), "src/vulkan/"),
    (
        "COM",
        re.compile(r"(d3d|dxgi|wrl|windows|winerror|unknwn|guiddef)[^/]*$|(wrl|directx)/", re.I),
        "src/api/",
    ),
]

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^">]+)[">]')


def reachable(folders: set[str]) -> set[str]:
    return folders.union(*(reachable(MAY_INCLUDE[folder]) for folder in folders))


def source_folder(path: str) -> str | None:
    parts = PurePosixPath(path).parts
    return parts[1] if len(parts) > 2 and parts[0] == "src" else None


def included_folder(path: str, header: str) -> str | None:
    if header.startswith("."):
        return source_folder(posixpath.normpath(posixpath.join(posixpath.dirname(path), header)))
    # Khronos's headers are in a folder of the same name as ours.
    if header.startswith("vulkan/vulkan"):
        return None
    folder = source_folder(f"src/{header}")
    return folder if folder in MAY_INCLUDE else None


def objection(path: str, header: str) -> str | None:
    # The bytecode fuzzer takes one input through the compiler and every adapter.
    if path.startswith("tests/fuzz/") or (path.startswith("tests/") and "/testing/" in header):
        return None
    own, included = source_folder(path), included_folder(path, header)
    if path.startswith("tools/") and included:
        allowed = included in reachable(TOOLS_MAY_INCLUDE) or header in TOOLS_MAY_INCLUDE_HEADERS
        return None if allowed else f"tools may not use src/{included}"
    if own is None:
        return "only the public headers may be used outside src/" if included else None
    for owner, pattern, home in CONFINED:
        if pattern.match(header) and not path.startswith(home):
            return f"{owner}'s headers stay in {home}"
    name = PurePosixPath(path).stem
    is_test = name.endswith("_test") or name.startswith("test_")
    if included and included not in reachable({own} | (TESTS_MAY_INCLUDE if is_test else set())):
        return f"src/{own} may not use src/{included}"
    return None


def check(path: str, text: str) -> list[str]:
    """Returns a message for each fault in a file, whose path is relative to the checkout."""
    folder = source_folder(path)
    if folder and folder not in MAY_INCLUDE:
        return [f"{path}: src/{folder} is missing from the table in scripts/layers.py."]
    messages = []
    for number, line in enumerate(text.splitlines(), start=1):
        if (include := INCLUDE.match(line)) and (reason := objection(path, include[1])):
            messages.append(f"{path}:{number}: includes {include[1]}, but {reason}.")
    return messages
