"""Giving each row its pictures: by the names in a column or a media table, by identifier, or from the workbook."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from museumtag.catalog.headers import header_words
from museumtag.catalog.roles import Role, column_roles
from museumtag.catalog.table import Catalog, Column, loosely
from museumtag.catalog.values import is_placeholder
from museumtag.errors import MuseumtagError
from museumtag.images.identified import match_identifiers
from museumtag.images.matches import Matches
from museumtag.images.named import match_names, stem
from museumtag.images.picture import Picture

_ORDER_WORDS = {"sort", "order", "sortorder", "sequence", "seq", "rank", "position"}


@dataclass(frozen=True)
class Matching:
    """How pictures were matched, and what was left over. It says nothing of excluded rows or their pictures."""

    methods: tuple[str, ...] = ()  # each a phrase that follows "matched"
    files: int = 0  # in the picture folder
    ambiguous: tuple[str, ...] = ()  # why a file was given to no row
    missing: tuple[str, ...] = ()  # named in the catalogue, but not in the folder
    unused: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()  # given to more than one row


@dataclass(frozen=True)
class Names:
    """Cells that name pictures, each with its record."""

    cells: Sequence[tuple[int, str]]
    source: str


def names_in_columns(columns: Sequence[Column]) -> Names:
    cells = [(record, cell) for column in columns for record, cell in enumerate(column.cells) if cell]
    return Names(cells, ", ".join(repr(column.name) for column in columns))


def names_in_media(media: Catalog, image_column: str | None, ids: Sequence[Column]) -> Names:
    """From a table with a line for each picture, joined to the catalogue by whichever columns share the most values."""
    roles = column_roles(media)
    named = [column for column in media.columns if roles[column.name].role == Role.PICTURE]
    files = [media.column(image_column)] if image_column else named
    if not files:
        raise MuseumtagError(f"No column of {media.path.name} seems to name pictures. Name it with --image-column.")
    own_keys = [(own, set(map(loosely, own.cells)) - {""}) for own in ids]
    links = [(link, set(map(loosely, link.cells))) for link in media.columns if link not in files]

    def fit(link: Column, keys: set[str], own: Column, known: set[str]) -> float:
        # A media table's own line numbers overlap with any numeric identifier, but leave more strays.
        shared = len(keys & known)
        is_counter = list(link.cells) == [str(number + 1) for number in range(len(link.cells))]
        is_about_objects = bool({"object", "obj", "item"} & set(header_words(link.name)))
        return (
            shared * shared / len(keys) * (1 + is_about_objects + 0.5 * (link.name == own.name)) / (1 + 3 * is_counter)
        )

    pairs = [(fit(link, keys, own, known), link, own) for link, keys in links for own, known in own_keys]
    points, link, own = max(pairs, key=lambda pair: pair[0], default=(0, None, None))
    if not points or link is None or own is None:
        raise MuseumtagError(
            f"No column of {media.path.name} holds the catalogue's identifiers. Name the catalogue's column that "
            "the two tables share with --id-column."
        )
    records = defaultdict(list)
    for record, cell in enumerate(own.cells):
        records[loosely(cell)].append(record)
    cells = [
        (record, column.cells[line])
        for line in _in_sequence(media)
        for column in files
        if link.cells[line] and column.cells[line]
        for record in records.get(loosely(link.cells[line]), [])
    ]
    return Names(cells, f"{media.path.name}, joined on {own.name!r}")


def match_pictures(
    catalog: Catalog, files: Sequence[Picture], names: Names, ids: Sequence[Column], excluded: Collection[int]
) -> tuple[list[tuple[Picture, ...]], Matching]:
    """Each record's pictures. Excluded records take part, so that what is theirs goes to no other."""
    named = match_names(names.cells, files) if files else Matches()
    for column in ids:
        _settle_doubts(named, column.cells)
    claimed = {stem(picture.name) for picture in _mentioned(named)}
    spare = [picture for picture in files if stem(picture.name) not in claimed]
    tried = [(match_identifiers(column.cells, spare), column.name) for column in ids if spare]
    identified, id_name = max(tried, key=lambda trial: len(trial[0].pictures) + trial[0].exact, default=(Matches(), ""))
    embedded = {record: catalog.embedded[row] for record, row in enumerate(catalog.rows) if row in catalog.embedded}

    hidden = set()
    for matches in (named, identified):
        hidden |= {stem(picture.name) for picture in _mentioned(matches, excluded)}
    hidden_members = {picture for record in excluded for picture in embedded.get(record, ())}
    # A row that names a file means that file; identifiers serve only for rows that name none.
    spoken_for = {record for record, cell in names.cells if not is_placeholder(cell)} if named.pictures else set()
    sources: dict[str, Mapping[int, Sequence[Picture]]] = {
        f"by the names in {names.source}": named.pictures,
        f"by the identifiers in {id_name!r}": {
            record: found for record, found in identified.pictures.items() if record not in spoken_for
        },
        "from the workbook itself": embedded,
    }
    pictures: list[tuple[Picture, ...]] = [()] * len(catalog)
    methods = {}
    for method, source in sources.items():
        for record, found in source.items():
            allowed = tuple(
                picture
                for picture in found
                if picture not in hidden_members and (picture.member or stem(picture.name) not in hidden)
            )
            if allowed and not pictures[record]:
                pictures[record], methods[method] = allowed, True

    uses = Counter(picture.name for found in pictures for picture in found)
    doubts = named.doubts + [doubt for doubt in identified.doubts if not spoken_for.issuperset(doubt.records)]
    accounted = hidden | set(map(stem, uses)) | {stem(picture.name) for doubt in doubts for picture in doubt.pictures}
    visible = [doubt for doubt in doubts if not any(stem(picture.name) in hidden for picture in doubt.pictures)]
    missing = (name for record, name in named.missing if record not in excluded and not is_placeholder(name))
    return pictures, Matching(
        methods=tuple(methods),
        files=sum(stem(picture.name) not in hidden for picture in files),
        ambiguous=tuple(dict.fromkeys(doubt.reason for doubt in visible)),
        missing=tuple(dict.fromkeys(missing)),
        unused=tuple(picture.name for picture in files if stem(picture.name) not in accounted),
        shared=tuple(name for name, count in uses.items() if count > 1),
    )


def _settle_doubts(named: Matches, ids: Sequence[str]) -> None:
    """A row that names only front.jpg means the one in the folder named after its identifier."""
    if not named.doubts:
        return
    owned = match_identifiers(ids, list({picture for doubt in named.doubts for picture in doubt.pictures})).pictures
    remaining = []
    for doubt in named.doubts:
        candidates, records = set(doubt.pictures), []
        for record in doubt.records:
            if len(own := [picture for picture in owned.get(record, ()) if picture in candidates]) == 1:
                named.pictures[record] = list(dict.fromkeys([*named.pictures.get(record, ()), *own]))
            else:
                records.append(record)
        if len(records) == len(doubt.records):
            remaining.append(doubt)
        else:  # the folders tell whose files these are, so the other rows have none
            named.missing += [(record, f"{ids[record]}/{doubt.pictures[0].path.name}") for record in records]
    named.doubts = remaining


def _mentioned(matches: Matches, records: Collection[int] | None = None) -> Iterator[Picture]:
    """The pictures that are, or might be, those of `records`; of any record by default."""
    for record, pictures in matches.pictures.items():
        if records is None or record in records:
            yield from pictures
    for doubt in matches.doubts:
        if records is None or any(record in records for record in doubt.records):
            yield from doubt.pictures


def _in_sequence(media: Catalog) -> Sequence[int]:
    """The media table's lines, by its column for the order of views if it has one."""
    for column in media.columns:
        if _ORDER_WORDS.intersection(header_words(column.name)):
            places = [int(cell) if cell.strip().isdecimal() else len(media) for cell in column.cells]
            return sorted(range(len(media)), key=places.__getitem__)
    return range(len(media))
