import socket
from io import BytesIO

import pytest
from PIL import Image

from museumtag.catalog.decisions import FILE, read_decisions
from museumtag.fill.listings import SuspectLine


@pytest.fixture
def page(museum):
    museum.fill()
    return museum.page()


def test_a_card_has_the_picture_the_evidence_and_the_row(page):
    card = page.card(0)
    [item] = card["items"]
    assert (card["name"], card["title"], item["value"]) == ("A.1", "Carving of kind 1", "oak")
    assert item["alternatives"] == [["olive wood", 0.01]]
    assert [(other["name"], other["value"]) for other in item["lookalikes"]] == [("A.5", "brass"), ("A.6", "oak")]
    assert card["cells"][0] == {"column": "Title", "text": "Carving of kind 1", "spans": {"0": [11, 15]}}
    assert page.tiles()[0]["excerpt"] == {"text": "Carving of kind 1", "span": [11, 15]}
    assert Image.open(BytesIO(page.get(card["views"][0]).data)).size == (80, 60)


def names(page, **filters):
    return [tile["name"] for tile in page.tiles(**filters)]


def test_filters_and_orders(page):
    assert names(page, column="Material", value="oak", order="least") == ["A.4", "A.2", "A.1"]
    assert names(page, order="value") == ["A.4", "A.2", "A.1", "A.3"]
    assert names(page, least=92, most=95) == ["A.2", "A.3"]
    assert names(page, status="Suggested") == names(page, stage="suggested") == ["A.4"]
    page.decide(0, "rejected")
    assert names(page, state="rejected") == ["A.1"]
    selection = page.get("selection", state="unreviewed", value="oak").json
    assert selection["choices"]["value"] == [["oak", 2], ["brass", 1]]
    assert (selection["previous"], selection["next"]) == (None, {"column": "Material", "value": "brass"})


def test_the_overview_leads_with_the_questions_in_their_order(museum):
    museum.fill(asked=[3, 2])
    page = museum.page()
    page.decide(0, "accepted")
    overview = page.get("overview").json
    assert [(stage["name"], stage["counts"]) for stage in overview["stages"]] == [
        ("questions", {"accepted": 1, "unreviewed": 1}),
        ("written", {"unreviewed": 1}),
        ("suggested", {"unreviewed": 1}),
    ]
    assert overview["stages"][1]["columns"][0]["values"] == [{"column": "Material", "value": "oak", "left": 1}]
    assert overview["answers"] == 1
    assert names(page) == ["A.3", "A.2", "A.1", "A.4"]


def test_an_objects_items_come_together(museum):
    cells = [(6, "A.5", "Material"), (7, "A.6", "Material"), (6, "A.5", "Subject")]
    museum.audit(*(SuspectLine(*cell, "oak", "elm", 0.9, "value") for cell in cells))
    page = museum.page()
    assert names(page) == ["A.5", "A.5", "A.6"]
    assert [item["column"] for item in page.card(2)["items"]] == ["Material", "Subject"]


def test_a_restart_keeps_her_place_and_her_list(museum, page):
    since = page.get("selection", state="unreviewed").json["since"]
    page.decide(0, "accepted")
    place = {"edition": page.routes.edition, "place": {"since": since, "key": page.tiles()[2]["key"]}, "ticks": []}
    page.post("place", place)
    page = museum.page()
    assert page.routes.data()["place"] == place
    selection = page.get("selection", state="unreviewed", **place["place"]).json
    assert (selection["items"], selection["at"]) == ([0, 1, 2, 3], 2)
    assert page.get("selection", state="unreviewed").json["items"] == [1, 2, 3]


def test_a_page_from_before_a_rerun_decides_nothing(museum, page):
    edition = page.routes.edition
    museum.fill({2: ("elm", 0.99)}, seed=1)
    choice = {"item": 0, "state": "accepted", "shown": ["unreviewed", "", None]}
    assert page.post(f"decide?edition={edition}", [choice]).status_code == 409
    assert names(page) == ["A.2"]


def test_search_puts_the_exact_identifier_first_and_finds_titles_and_corrections(museum):
    museum.rows.reverse()
    for row in museum.rows:
        row[2] = ""
    museum.rows[7][1] = "Pair to a.1, of kind 5"
    museum.save()
    museum.fill(dict.fromkeys([1, 2, 5, 10, 12], ("oak", 0.99)))
    page = museum.page()
    assert names(page, search=" a.1") == ["A.1", "A.12", "A.10", "A.5"]
    assert names(page, search="KIND 2") == ["A.2"]
    page.decide(0, "edited", "Elm")
    assert names(page, search="elm") == ["A.12"]


def test_a_typed_term_takes_the_house_spelling_and_a_new_one_is_pointed_out(page):
    assert page.get("terms", column="Material").json["terms"] == ["oak", "brass", "olive wood"]
    assert page.get("spelling", column="Subject", typed="Tree;BIRD").json["value"] == "tree; bird"
    assert page.decide(0, "edited", "Olive-Wood")["standings"] == [["edited", "olive wood", None]]
    assert page.decide(0, "edited", "OAK")["standings"] == [["accepted", "oak", None]]
    assert page.decide(0, "edited", "Brass", exact=True)["standings"][0][1] == "Brass"
    assert page.decide(0, "edited", "brass?")["standings"][0][1] == "brass?"
    assert page.decide(0, "edited", "elm")["remark"] == "“elm” is new to this column."


def test_a_vocabulary_gives_terms_and_spells_its_synonyms(museum):
    terms = museum.folder / "terms.csv"
    terms.write_text("term,synonyms\noak,\nbrass,latten\nelm,\n")
    museum.fill(vocabulary=[("material", str(terms))])
    page = museum.page()
    assert page.get("terms", column="Material").json["terms"] == ["oak", "brass", "elm"]
    assert page.get("spelling", column="Material", typed="Latten").json["value"] == "brass"


def test_undo_puts_back_the_decision_before(page):
    first, second = page.decide(0, "edited", "elm")["batch"], page.decide(0, "rejected")["batch"]
    page.post("undo", {"batch": second})
    assert page.tiles()[0]["standing"] == ["edited", "elm", None]
    page.post("undo", {"batch": first})
    assert set(page.states()) == {"unreviewed"}


def test_a_batch_can_be_taken_back_after_a_restart(museum, page):
    page.post("decide", [{"item": item, "state": "accepted", "shown": ["unreviewed", "", None]} for item in (0, 1)])
    page.decide(2, "rejected")
    page = museum.page()
    [batch] = page.get("batches").json["batches"]
    assert (batch["what"], batch["stands"]) == ("2 accepted: Material, oak", True)
    page.post("undo", {"batch": batch["batch"]})
    assert page.states()[:3] == ["unreviewed", "unreviewed", "rejected"]
    assert [each["stands"] for each in page.get("batches", singles="yes").json["batches"]] == [True, False]


def test_a_stale_tab_neither_overwrites_nor_undoes_another(museum, page):
    museum.page().decide(1, "rejected")
    choices = [{"item": item, "state": "accepted", "shown": ["unreviewed", "", None]} for item in (0, 1)]
    answer = page.post("decide", choices).json
    assert answer["stale"] == 1
    museum.page().decide(0, "edited", "elm")
    assert page.post("undo", {"batch": answer["batch"]}).json["stale"] == 1
    assert page.states()[:2] == ["edited", "rejected"]


def test_a_line_cut_short_by_a_kill_costs_nothing_that_was_saved(museum, page):
    page.decide(0, "accepted")
    with (museum.run / FILE).open("ab") as file:
        file.write(b'{"format_version":1,"decis')
    museum.page().decide(1, "rejected")
    assert [(decision.id, decision.state) for decision in read_decisions(museum.run)] == [
        ("A.1", "accepted"),
        ("A.2", "rejected"),
    ]


def test_format_1_opens_and_newer_or_damaged_files_are_refused(museum, page, cli):
    stored = (
        '{"format_version": 1, "decisions": [{"id": "A.2", "mark": "", "column": "Material", "state": "edited", '
        '"seen": "oak", "value": "elm", "source": "/elsewhere/catalog.xlsx", "added later": 1}]}\n'
    )
    (museum.run / FILE).write_text(stored)
    assert museum.apply() == ["", "elm", "", ""]
    (museum.run / FILE).write_text(stored + '{"format_version": 3}\n')
    assert "newer museumtag" in cli("apply", museum.run, code=1).output
    (museum.run / FILE).write_text(stored + "{]\n" + stored)
    assert "Line 2" in cli("apply", museum.run, code=1).output


def test_values_that_cannot_be_written_are_refused_at_once(museum):
    museum.save("catalog.csv")
    museum.fill()
    page = museum.page()
    assert "Type a value" in page.decide(0, "edited", "  ")["error"]
    assert "formula" in page.decide(0, "edited", "=1+1")["error"]
    assert not read_decisions(museum.run)


@pytest.mark.parametrize("item, state", [(4, "accepted"), (-1, "accepted"), ("x", "accepted"), (0, "unclear")])
def test_a_malformed_request_stores_nothing(museum, page, item, state):
    assert page.post("decide", [{"item": item, "state": state, "shown": ["unreviewed", "", None]}]).status_code == 400
    assert not read_decisions(museum.run)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://site.invalid"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Host": "site.invalid"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_are_refused(museum, page, headers):
    choice = {"item": 0, "state": "accepted", "shown": ["unreviewed", "", None]}
    assert page.client.post("/secret/decide", json=[choice], headers=headers).status_code in (400, 403)
    assert page.client.get("/secret/selection", headers=headers).status_code in (400, 403)
    assert not read_decisions(museum.run)


def test_nothing_is_served_but_the_page_and_the_pictures_it_offered(page):
    assert page.get("").status_code == 200
    for path in [
        "/",
        "/selection",
        "/guess/",
        "/secret/run.json",
        f"/secret/pictures/{page.routes.edition}/0",
        "/secret/static/..%2f__init__.py",
        "/secret/pictures/../run.json",
    ]:
        assert page.client.get(path).status_code == 404


def test_a_port_in_use_is_named(museum, page, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("review", museum.run, "--no-browser", "--port", taken.getsockname()[1], code=1)
    assert "Leave out --port" in result.output
