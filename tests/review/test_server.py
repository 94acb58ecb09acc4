import socket
from io import BytesIO

import pytest
from PIL import Image

from museumtag.catalog.decisions import FILE, read_decisions


@pytest.fixture
def page(museum):
    museum.fill()
    return museum.page()


def test_a_card_has_the_picture_the_evidence_and_the_row(page):
    card = page.cards()[0]
    assert (card["name"], card["title"], card["value"]) == ("A.1", "Carving of kind 1", "oak")
    assert card["alternatives"] == [["olive wood", 0.01]]
    assert [(other["name"], other["value"]) for other in card["lookalikes"]] == [("A.5", "brass"), ("A.6", "oak")]
    assert card["cells"][0] == ["Title", "Carving of kind 1", True]
    assert Image.open(BytesIO(page.get(card["views"][0]).data)).size == (80, 60)


def test_filters_and_orders(page):
    def names(**filters):
        return [card["name"] for card in page.cards(**filters)]

    assert names(column="Material", value="oak", order="least") == ["A.4", "A.2", "A.1"]
    assert names(least=92, most=95) == ["A.2", "A.3"]
    assert names(status="Withheld") == names(search="a.4") == ["A.4"]
    page.decide(0, "rejected")
    assert names(state="rejected") == ["A.1"]
    assert page.get("selection", state="unreviewed").json["choices"]["value"] == [["oak", 2], ["brass", 1]]


def test_completions_come_from_the_column_and_continue_a_list(museum, page):
    assert page.get("completions", item=0, typed="O").json["completions"] == ["oak", "olive wood"]
    terms = museum.folder / "terms.txt"
    terms.write_text("bird\ntree\nstag\n")
    line = [2, "A.1", "Subject", "bird", 0.9, "tree", "value"]
    header = "row,id,column,value,confidence,current,kind"
    museum.publish("audit", "suspects.csv", header, [line], vocabulary=[("subject", str(terms))])
    assert museum.page().get("completions", item=0, typed="bird;st").json["completions"] == ["bird; stag"]


def test_undo_puts_back_the_decision_before(page):
    first, second = page.decide(0, "edited", "elm")["action"], page.decide(0, "rejected")["action"]
    page.post("undo", {"action": second})
    assert page.cards()[0]["standing"] == ["edited", "elm"]
    assert page.post("undo", {"action": first}).json["counts"]["unreviewed"] == 4


def test_a_stale_tab_neither_overwrites_nor_undoes_another(museum, page):
    museum.page().decide(1, "rejected")
    answer = page.post("decide", [{"item": item, "state": "accepted", "shown": ["unreviewed", ""]} for item in (0, 1)])
    assert answer.json["stale"] == [1]
    museum.page().decide(0, "edited", "elm")
    assert page.post("undo", {"action": answer.json["action"]}).json["stale"] == 1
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
    (museum.run / FILE).write_text(stored + '{"format_version": 2}\n')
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
    assert page.post("decide", [{"item": item, "state": state, "shown": ["unreviewed", ""]}]).status_code == 400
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
    choice = {"item": 0, "state": "accepted", "shown": ["unreviewed", ""]}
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
        "/secret/pictures/0",
        "/secret/pictures/../run.json",
    ]:
        assert page.client.get(path).status_code == 404


def test_a_port_in_use_is_named(museum, page, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("review", museum.run, "--no-browser", "--port", taken.getsockname()[1], code=1)
    assert "Leave out --port" in result.output
