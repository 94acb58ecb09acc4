"""museumtag review"""

from typing import Any
lazy import threading
lazy import webbrowser

import click

from museumtag.cli import options
lazy from museumtag.api.applying import review, reviewed_run
lazy from museumtag.cli.console import say
lazy from museumtag.review.routes import PageRoutes

run = options.together(
    click.argument("run_dir", type=options.FOLDER),
    click.option("--catalog", type=options.FILE, help="The catalogue, if it has moved or there is a newer export."),
    click.option("--images", type=options.FOLDER, help="The folder of pictures, if it has moved."),
    click.option(
        "--exclude",
        metavar="COLUMN=VALUE",
        multiple=True,
        callback=options.pairs,
        help="Leave out these rows too, besides those that the run and museumtag.toml exclude. Repeatable.",
    ),
)


@click.command("review")
@run
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Port to listen on.  [default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@options.quiet
def command(port: int, no_browser: bool, **given: Any) -> None:
    """Look over a run's suggestions in your browser.

    RUN_DIR is the folder that fill, draft, audit, tag, adapt or ground wrote. Each decision is saved there as you
    make it, for `museumtag apply`. The page is open to this computer only.
    """

    def ready(routes: PageRoutes, address: str) -> None:
        counts = routes.session.counts()
        say(f"{counts['unreviewed']:,} of {counts.total():,} suggestions to review. Press Ctrl+C to stop.")
        click.echo(address)
        if not no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    reviewed = reviewed_run(**given)
    review(reviewed, port, ready)
    say(f"Your decisions are saved. To write them out: {reviewed.command('apply')}")
