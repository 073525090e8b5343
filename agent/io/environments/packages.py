"""Prints this interpreter's version, its packages, and the paths whose times show when they change.

It reads the metadata itself: importlib.metadata is slow to load, and names packages differently from one Python to
the next. It needs only the standard library of Python 3.8 or later.
"""

from __future__ import annotations

import json
import os
import re
import site
import sys


def read_headers(path: str) -> dict[str, str]:
    headers: dict[str, str] = {}
    with open(path, encoding="utf-8", errors="replace") as lines:
        for line in lines:
            name, _, value = line.partition(":")
            headers.setdefault(name.lower(), value.strip())
            if not line.strip() or ("name" in headers and "version" in headers):
                break
    return headers


def commit_of(entry: str) -> str | None:
    """Of a package installed from a repository, whose version number seldom follows its code."""
    try:
        with open(os.path.join(entry, "direct_url.json"), encoding="utf-8") as file:
            return str(json.load(file)["vcs_info"]["commit_id"])[:12]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def main() -> None:
    # The first entry is this script's own folder.
    folders = sys.path if getattr(sys.flags, "safe_path", False) else sys.path[1:]
    packages: dict[str, str] = {}
    watched = [sys.executable, site.getusersitepackages(), *folders]
    for folder in filter(os.path.isdir, folders):
        for child in sorted(os.listdir(folder) if os.access(folder, os.R_OK) else []):
            if not child.endswith((".dist-info", ".egg-info")):
                continue
            entry = os.path.join(folder, child)
            files = [os.path.join(entry, "METADATA"), os.path.join(entry, "PKG-INFO"), entry]
            metadata = next((file for file in files if os.path.isfile(file) and os.access(file, os.R_OK)), None)
            headers = read_headers(metadata) if metadata else {}
            named, _, numbered = child.rpartition(".")[0].partition("-")
            name = re.sub(r"[-_.]+", "-", headers.get("name") or named).lower()
            version = headers.get("version") or numbered.partition("-py")[0]
            commit = commit_of(entry)
            # The first on the path is the one that is imported.
            packages.setdefault(name, f"{version} ({commit})" if commit else version)
            watched.append(metadata or entry)
    print(json.dumps({"python": sys.version.split()[0], "packages": packages, "watched": watched}))


if __name__ == "__main__":
    main()
