"""Runs as Python starts in an overlay that make_overlay.py has made."""

from __future__ import annotations

import os
import site
import sys
from importlib.machinery import PathFinder
from typing import Any

started = False


def start(overlay: str, machine_folders: list[str]) -> None:
    global started
    # A venv's .pth files are read twice.
    if started:
        return
    started = True
    prepared = os.path.dirname(overlay)
    copy = os.environ.get("PAIRGRID_CODE", prepared)

    def in_copy(path: str) -> str:
        """An editable install points at the folder that was set up, where one shard's files would reach the next."""
        for root in (prepared, os.path.realpath(prepared)):
            if (path + os.sep).startswith(root + os.sep):
                inner = path[len(root) :]
                return path if inner.startswith(overlay[len(prepared) :]) else copy + inner
        return path

    sys.path[:] = map(in_copy, sys.path)
    # setuptools serves some editable installs by a finder, which the machine's copy of the package would beat.
    for finder in [each for each in sys.meta_path if each.__module__.startswith("__editable__")]:
        module: Any = sys.modules[finder.__module__]
        module.MAPPING.update({name: in_copy(path) for name, path in module.MAPPING.items()})
        module.NAMESPACES.update({name: list(map(in_copy, paths)) for name, paths in module.NAMESPACES.items()})
        sys.meta_path.remove(finder)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    for folder in machine_folders:
        site.addsitedir(folder)
