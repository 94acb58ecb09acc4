"""museumtag review"""

from pathlib import Path

import click

from museumtag.cli import options

run = options.together(
    click.argument("run_dir", type=options.FOLDER),
    click.option("--catalog", type=options.FILE, help="The catalogue, if it has moved or there is a newer export."),
    click.option("--images", type=options.FOLDER, help="The folder of pictures, if it has moved."),
)


@click.command("review")
@run
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Port to listen on.  [default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@options.quiet
def command(run_dir: Path, catalog: Path | None, images: Path | None, port: int, no_browser: bool) -> None:
    """Look over a run's suggestions in your browser.

    RUN_DIR is the folder that fill, audit, tag, adapt or ground wrote. Each decision is saved there as you make it,
    for `museumtag apply`. The page is open to this computer only.
    """
    import threading
    import webbrowser

    from museumtag import progress
    from museumtag.cli.console import say
    from museumtag.review.desk import Desk
    from museumtag.review.finished import FinishedRun
    from museumtag.review.server import serve

    with progress.stage("Opening the run"):
        desk = Desk(FinishedRun(run_dir, catalog, images))

    def ready(address: str) -> None:
        say(f"{desk.counts['unreviewed']:,} of {len(desk.standings):,} suggestions to review. Press Ctrl+C to stop.")
        click.echo(address)
        if not no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(desk, port, ready)
    say(f'Your decisions are saved. To write them out: museumtag apply "{run_dir}"')
