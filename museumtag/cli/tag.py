"""`museumtag tag`"""

from typing import Any

import click

from museumtag.cli import options, tag_options


@click.command("tag")
@tag_options.images
@options.model
@tag_options.classes()
@tag_options.template
@tag_options.writing
def command(**given: Any) -> None:
    """Tag pictures with an adapted model, or straight from a list of classes.

    Writes tags.csv, report.html and run.json. The pictures are never changed.
    """
    from museumtag.runs import is_main_process

    if not given["model"] and not given["classes"]:
        raise click.UsageError("Give a list of classes with --classes, or a model from `museumtag adapt` with --model.")
    tag_options.refuse_classes_with_model(given)
    with options.given_run(tag_options.given_source(given), "tag", given) as run:
        pictures, collection = tag_options.given_pictures(given)

        from museumtag.adapt.tagging import Policy, tag_pictures
        from museumtag.report.tag_run import write_tag_run

        tagger = tag_options.given_tagger(given)
        tags = tag_pictures(tagger, pictures, Policy(given["threshold"], given["multi"]))
        if not is_main_process():
            return
        write_tag_run(run, tagger, tags, collection, given)
    tag_options.show_tags(tagger, tags, run.folder)
