"""`museumtag tag`"""

from typing import Any

import click

from museumtag.cli import options, tag_options


@click.command("tag")
@tag_options.images
@options.model
@tag_options.classes
@tag_options.templates
@tag_options.writing
def command(**given: Any) -> None:
    """Tag pictures with an adapted model, with your classes, or with the built-in subjects.

    Writes tags.csv, report.html and run.json. The pictures are never changed.
    """
    tagging = tag_options.open_pictures(given, "tag").tag(**given)
    tag_options.show_tags(tagging, given["out"])
