"""`museumtag cache`"""

import re
from datetime import date

import click

from museumtag.cli import options
from museumtag.cli.weights import size_text
lazy from museumtag.cli.console import say, show_table
lazy from museumtag.files import cache_folder
lazy from museumtag.models.cache_size import cache_files, delete, read_limit, set_limit

_HOLDS = {
    "pictures": "what the models saw in your pictures",
    "texts": "what they made of your terms",
    "files": "which picture files have changed",
    "fills": "the last suggestions for each catalogue",
    "boxes": "the boxes found by ground",
}
_UNITS = {"mb": 10**6, "gb": 10**9, "tb": 10**12}


@click.group("cache", invoke_without_command=True)
@options.quiet
@click.pass_context
def command(ctx: click.Context) -> None:
    """Show, cap or clear what is kept to make later runs quick.

    Nothing in the cache is needed: whatever is deleted is worked out again. Downloaded models are not in it; see
    `museumtag weights`.
    """
    if ctx.invoked_subcommand:
        return
    files, lines = cache_files(), []
    for kind in sorted({each.kind for each in files}):
        own = [each for each in files if each.kind == kind]
        size, used = sum(each.size for each in own), date.fromtimestamp(own[-1].used)
        lines.append((kind, _HOLDS.get(kind, ""), used, size_text(size)))
    if lines:
        show_table(("Kind", "Holds", "Last used", "Size"), lines, text_columns=3)
    total = sum(each.size for each in files)
    say(f"The cache in {cache_folder()} takes {size_text(total)}. Its limit is {size_text(read_limit())}.")


def _size(ctx: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> int:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([mgt]b)", "".join(words).casefold())
    if not found:
        raise click.BadParameter("write a number and MB, GB or TB, such as 500MB or 2.5GB")
    return round(float(found[1]) * _UNITS[found[2]])


@command.command()
@click.argument("size", nargs=-1, required=True, callback=_size, metavar="SIZE")
def limit(size: int) -> None:
    """Keep the cache within SIZE, such as 2GB. What has been unused for longest goes first."""
    say(f"The limit is now {size_text(size)}. That freed {size_text(set_limit(size))}.")


@command.command()
@click.argument("kinds", nargs=-1, metavar="[KIND]...")
def clear(kinds: tuple[str, ...]) -> None:
    """Delete everything in the cache, or only these kinds."""
    files = cache_files()
    known = sorted({each.kind for each in files} | set(_HOLDS))
    if unknown := [kind for kind in kinds if kind not in known]:
        raise click.UsageError(f"There is no kind {unknown[0]!r}. The kinds are: {', '.join(known)}.")
    chosen = [each for each in files if each.kind in kinds or not kinds]
    say(f"Freed {size_text(sum(map(delete, chosen)))}.")
    if left := [each for each in chosen if each.path.exists()]:
        raise click.ClickException(f"{left[0].path} could not be deleted. Wait for other runs to end, and try again.")
