"""Write docs/cli.md from the commands themselves: python docs/make_reference.py"""

from pathlib import Path

import click

from museumtag.cli import main


def commands(command=main, parent=None, name="museumtag"):
    """The context of every command that does something."""
    ctx = click.Context(command, parent, name, terminal_width=110, **main.context_settings)
    if not isinstance(command, click.Group):
        yield ctx
        return
    for each in command.list_commands(ctx):
        yield from commands(command.get_command(ctx, each), ctx, each)


def reference():
    parts = [
        "# Command reference",
        "Progress and messages go to stderr, and `--json` to stdout. The exit code is 0 on success, 1 with a message "
        "that names the cause, and 2 for bad usage. `python docs/make_reference.py` writes this page.",
    ]
    for ctx in commands():
        parts += [f"## {ctx.command_path.removeprefix('museumtag ')}", f"```text\n{ctx.get_help()}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("cli.md").write_text(reference(), "utf-8")
