"""Write docs/cli.md from the commands themselves: python docs/make_reference.py"""

import inspect
from collections import Counter
from pathlib import Path

import click

from museumtag.cli import main

SHARED_BY = 3  # commands, for an option to be explained once at the top


def commands(command=main, parent=None, name="museumtag"):
    """The context of every command that does something."""
    ctx = click.Context(command, parent, name, **main.context_settings)
    if not isinstance(command, click.Group) or command.invoke_without_command:
        yield ctx
    for each in command.list_commands(ctx) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(ctx, each), ctx, each)


def options(ctx):
    return [each.get_help_record(ctx) for each in ctx.command.params if isinstance(each, click.Option)]


def listed(records):
    return "\n".join(f"- `{name}`: {' '.join(text.split())}" for name, text in records)


def reference():
    uses = Counter(record for ctx in commands() for record in options(ctx))
    shared = [record for record, count in uses.items() if count >= SHARED_BY]
    parts = [
        "# Command reference",
        "Progress and messages go to stderr, and `--json` to stdout. The exit code is 0 on success, 1 with a message "
        "that names the cause, and 2 for bad usage. `python docs/make_reference.py` writes this page.",
        "## Shared options",
        listed(shared),
    ]
    for ctx in commands():
        usage = " ".join([ctx.command_path, *ctx.command.collect_usage_pieces(ctx)])
        names = " ".join(f"`{name.split()[0]}`" for name, text in options(ctx) if (name, text) in shared)
        parts += [f"## {ctx.command_path.removeprefix('museumtag ')}", f"`{usage}`"]
        parts += [inspect.cleandoc(ctx.command.help), listed(each for each in options(ctx) if each not in shared)]
        parts += [names and f"Shared: {names}"]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("cli.md").write_text(reference(), "utf-8")
