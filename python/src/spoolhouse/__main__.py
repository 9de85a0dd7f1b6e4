"""The `spoolhouse` command."""

import os
import sys

from ._node import node_command
from .errors import SpoolhouseError


def main() -> None:
    try:
        command = node_command("cli/main.js")
    except SpoolhouseError as error:
        sys.exit(f"spoolhouse: {error}")
    if sys.platform == "win32":
        from ._windows import run_as_own

        sys.exit(run_as_own([*command, *sys.argv[1:]]))
    os.execv(command[0], [*command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
