"""Makes a venv that has all of this interpreter's packages, and takes whatever pip installs from then on.

Usage: make_overlay.py FOLDER. It may run again on the same folder, and needs only Python 3.8's standard library.
"""

from __future__ import annotations

import os
import shlex
import shutil
import site
import sys
import sysconfig
import venv
from pathlib import Path


def package_folders() -> list[str]:
    own = [*site.getsitepackages(), site.getusersitepackages()]
    return [folder for folder in sys.path if folder in own]


def is_python_script(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            first, _, rest = file.read(1024).partition(b"\n")
    except OSError:
        return False
    # pip writes the second form where the interpreter's path is long or has a space.
    return first.startswith(b"#!") and (b"python" in first or rest.startswith(b"'''exec'"))


def write_launcher(path: Path, *words: str) -> None:
    if not os.path.lexists(path):
        path.write_text(f'#!/bin/sh\nexec {shlex.join([str(path.with_name("python")), *words])} "$@"\n', "utf-8")
        path.chmod(0o755)


def write_launchers(folder: Path) -> None:
    """A script such as torchrun names the machine's interpreter, which knows nothing of the overlay."""
    for name in ("pip", "pip3", "pip{}.{}".format(*sys.version_info)):
        write_launcher(folder / name, "-m", "pip")
    user = [Path(site.getuserbase(), "bin")] if site.ENABLE_USER_SITE else []
    for scripts in (*user, Path(sysconfig.get_path("scripts")), Path(sys.executable).parent):
        for script in filter(is_python_script, scripts.glob("*")):
            write_launcher(folder / script.name, str(script))


def main() -> None:
    overlay = Path(sys.argv[1])
    venv.create(overlay, symlinks=os.name != "nt")
    packages = next(overlay.glob("[Ll]ib/**/site-packages"))
    shutil.copyfile(Path(__file__).with_name("overlay_hook.py"), packages / "_pairgrid_overlay.py")
    # Python reads these files in order, and the hook has to come after those of editable installs.
    call = f"import _pairgrid_overlay; _pairgrid_overlay.start({str(overlay)!a}, {package_folders()!a})\n"
    (packages / "~pairgrid.pth").write_text(call)
    if os.name != "nt":
        write_launchers(overlay / "bin")


if __name__ == "__main__":
    main()
