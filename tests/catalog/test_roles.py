import json

import pytest

from museumtag.catalog.collection import open_collection
from museumtag.catalog.headers import Facet
from museumtag.catalog.roles import Role, role_of
from museumtag.catalog.table import Column

TERMS = ["porcelain", "jug", "horse"] * 20
WORDS = ["Alpha", "Omega", "Delta"] * 20  # no museum terms
YEARS = ["1950", "1962", "1987"] * 20
CODES = [f"1950.{number}" for number in range(60)]
PEOPLE = ["Arlo Testwick", "Bryn Samplefield", "Cato Mockridge"]


def role(name, cells, **more):
    return role_of(Column(0, name, cells, **more)).role


@pytest.mark.parametrize(
    ("expected", "cells", "headers"),
    [
        (
            Role.DESCRIPTIVE,
            WORDS,
            "Material|OBJNAME|Object type|Description.Material|dc:subject|dc.coverage.spatial|object_category|"
            "Objektbezeichnung|Matière|Techniek|Técnica|PhyMedium|Production.Place|Find location|Media|style_title|"
            "材质|Υλικό|分類|Material/Technik|Herstellungsort|Objektart|Schlagwörter|Sachgruppe|objectnaam|"
            "Trefwoorden|Materiaalsoort|Dénomination|Mots-clés|Lieu de création|Materia e tecnica|Palabras clave|"
            "scientificName|stateProvince|Subject (LCSH)|Category|SUBCATEGORY|placeoforigin|Costume material|"
            "content.subject|Type|Primary material|CreCountry_tab|Search Terms|Материал|Ключевые слова|"
            "Materiał|Nom de l'objet",
        ),
        (
            Role.DATE,
            YEARS,
            "Date|Production.Date|dateText|Datierung|CreDateCreated|Année de création|dcterms:date|Date made|Fecha|"
            "Year|DATEMADE|displaydate|datecreated|objectdate|productiondates|yearmade|dateofcreation|Entstehungszeit|"
            "Herstellungsdatum|Entstehungsjahr|vervaardigingsdatum|時代世紀|制作年代|"
            "Дата создания|Data di realizzazione",
        ),
        (
            Role.PRIVATE,
            TERMS,
            "Acquisition.Method|AcqSource|Donor name|creditline|Current location|Location type|Standort|Erwerbungsart|"
            "Provenance|Mode d'acquisition|Ubicación|Condition|Disposal.Method|Rights|Sitter|Ethnic group|"
            "Depicted person|Gender|Storage place|Donor country|Collection source|寄贈者|所蔵者|Holder|currentowner|"
            "Holding institution|Eigentümer|Besitzende Institution|NS-Raubkunst|Looted art status|Nazi era|NAGPRA|"
            "Bewaarplaats|identifiedBy|recordedBy|RECFROM donor|HOMELOC|rightsHolder|Packing material|"
            "Notes|Internal notes|Material notes|Curator's comments|Remarks|Object history|occurrenceRemarks|"
            "Bemerkungen|Objektgeschichte|Opmerkingen|Observaciones|備考|Примечание|Internal description|NotNotes",
        ),
        (
            Role.PRIVATE,
            YEARS,
            "AccessionYear|Date acquired|Insurance value|Value|Zugangsdatum|ConditionCheck.Date|Loan date|"
            "Purchase price|dateacquired|datesold|ACCDATE|yearaccessioned",
        ),
        (Role.MEASUREMENT, YEARS, "Height|width_cm|Maße|Afmetingen|Gewicht|PhyDiameter|Number of parts"),
        (
            Role.ATTRIBUTION,
            TERMS,
            "Maker|Artist name|dc:creator|Production.Organisation|Künstler|Vervaardiger|Auteur|Culture|Manufacturer|"
            "作者|Display Name|DisplayName|displayname|Painted by",
        ),
        (
            Role.IDENTIFIER,
            CODES,
            "Accession number|ObjectID|irn|priref|Inv.-Nr.|N° d'inventaire|objectnummer|dc:identifier|Old no.|รหัส|"
            "catalogNumber|Signatur|管理番号",
        ),
        (Role.TEXT, TERMS, "Title|Identification.BriefDescription|Beschreibung|Inscription|Scope and content"),
        (
            Role.OTHER,
            YEARS,
            "Date modified|Date cleaned|Collection date|Artist Begin Date|Birth year|Association.Date|ปี|Cat date|"
            "birthdate|deathdate|artistbirthyear|yearofdeath|dateborn|Geburtsdatum|Sterbejahr|Lebensdaten|生年|"
            "geboortejaar|CATDATE|dateIdentified|Reinigungsdatum|Excavation date",
        ),
        (
            Role.OTHER,
            TERMS,
            "Record type|Status|Image type|Folder|Ordner|birthplace|Geburtsort|basisOfRecord|MIME type",
        ),
        (
            Role.UNRECOGNISED,
            WORDS,
            "UDF3|field_12|ประเภท|Name|Format|Collection|Department|Geography Type|Event type|Trustee city|fieldNumber",
        ),
        (Role.DESCRIPTIVE, TERMS, "UDF3|ประเภท|Name|Format|Department"),
        (Role.DESCRIPTIVE, [""], "Material|Object type|Object name|Technik|Keywords|Onderwerp"),
        (Role.DATE, [""], "Date|Date made|Datierung"),
        (Role.EMPTY, [""], "Material notes|Date acquired|Date cleaned|Period|Subject description|Place|Name|Donor"),
    ],
)
def test_headers(expected, cells, headers):
    assert {name: role(name, cells) for name in headers.split("|")} == dict.fromkeys(headers.split("|"), expected)


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        (Role.PRIVATE, ["Smith, John", "Mrs A. Jones", "Karel van Mander"]),
        (Role.PRIVATE, ["Иванов И. И.", "Анна Петрова"]),
        (Role.PRIVATE, ["gift", "purchase", "Bequest of the maker"]),
        (Role.PRIVATE, ["good", "fair", "poor"]),
        (Role.PRIVATE, ["£200", "€1.500"]),
        (Role.PRIVATE, ["male", "female"]),
        (Role.MEASUREMENT, ["12 x 30 cm", "4½ in.", "30 см"]),
        (Role.OTHER, ["B12/4", "C3/1"]),
        (Role.OTHER, ["2001-03-04", "4 May 1999"]),
        (Role.OTHER, ["yes", "no"]),
        (Role.OTHER, ["1785-1844", "c. 1450", "1700-1799"]),
        (Role.DATE, ["c. 1850", "19th century", "1700-1750"]),
        (Role.DESCRIPTIVE, ["Horses", "Dogs; Trees", "Porzellan"]),
        (Role.UNRECOGNISED, ["Porcelain", "Porcelain", "Testwick", "Mockridge"]),
        (Role.PRIVATE, ["Arlo Wood", "Bryn Bell", "Cato Stone"]),
        (Role.UNRECOGNISED, ["Wood", "Bell", "Stone", "Testwick", "Mockridge"]),
        (Role.UNRECOGNISED, ["Chapel", "Garden", "Kitchen"]),
        (Role.UNRECOGNISED, ["甲博物館", "乙美術館"]),
        (Role.PICTURE, [r"C:\Photos\a.JPG", "b.tif; c.tif"]),
        (Role.EMPTY, [""]),
    ],
)
def test_cells_alone(expected, cells):
    assert role("ฟิลด์", cells * 20) == expected


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("Type", ["gift", "loan"], Role.PRIVATE),
        ("Subject", PEOPLE, Role.PRIVATE),
        ("Subject", ["; ".join(PEOPLE[:2]), "; ".join(PEOPLE[1:]), PEOPLE[0]], Role.PRIVATE),
        ("Format", ["8 x 10", "4 x 5"], Role.MEASUREMENT),
        ("Type", ["image/jpeg", "application/pdf"], Role.OTHER),
        ("Category", [r"D:\scans\jugs", "/scans/horses"], Role.OTHER),
        ("Place", ["New York", "Cape Town", "Paris, France"], Role.DESCRIPTIVE),
        ("Object name", ["Tea Pot", "Sugar Bowl", "Milk Jug"], Role.DESCRIPTIVE),
        ("Type", ["Tea Pot", "Sugar Bowl", "Milk Jug"], Role.DESCRIPTIVE),
        ("Keywords", ["Working Life; Mills", "Civil War; Banners; Flags", "Wild Horses"], Role.DESCRIPTIVE),
        ("Subject", ["Coal Mining; Trade Unions", "Street Scenes; Rural Life", "Civic Pride"], Role.DESCRIPTIVE),
        ("Keywords", ["Town Hall; Royal Visit", "High Street; Town Hall", "Civic Pride"], Role.DESCRIPTIVE),
        ("Subject", [*PEOPLE, "Dara Harding", "Eli Peters"], Role.PRIVATE),
        ("dc:type", ["Image;StillImage", "Text"], Role.OTHER),
        ("dcterms:created", ["1950", "1962"], Role.DATE),
        ("Material", ["ceramic", ""], Role.DESCRIPTIVE),
        ("Material", ["unknown", ""], Role.DESCRIPTIVE),
        ("family", ["Alphidae", "Betaceae"], Role.DESCRIPTIVE),
        ("family", ["Testwick", "Mockridge"], Role.UNRECOGNISED),
    ],
)
def test_header_and_cells_together(name, cells, expected):
    assert role(name, cells * 20) == expected


@pytest.mark.parametrize(("joiner", "length"), [("; ", 2), (", ", 14), (",", 5)])
def test_lists_repeat_through_their_values(joiner, length):
    subjects = [f"{kind} {thing}" for kind in ("old", "new", "red") for thing in ("mill", "boat", "hat", "inn", "cart")]
    subjects += ["fog", "ice"]
    lists = [[subjects[(start + step * at) % 17] for at in range(length)] for start in range(17) for step in (1, 3, 5)]
    assert role("Keywords", list(map(joiner.join, lists))) == Role.DESCRIPTIVE


def test_headers_with_two_senses():
    assert role("Signatur", [f"Signiert unten links: Meister {number}" for number in range(30)]) == Role.TEXT
    links = [f"http://example.org/media/{number}/full" for number in range(30)]
    assert role("Image Full Size URL", links) == Role.PICTURE


def test_a_heading_above_the_header_counts():
    assert role("Date", YEARS, group="Acquisition") == Role.PRIVATE
    assert role("Date", YEARS, group="Production") == Role.DATE


def test_facets():
    expected = dict.fromkeys(["Findspot", "Find location", "Fundort", "Site name", "verbatimLocality"], Facet.FIND_SPOT)
    expected |= {"Place made": Facet.PLACE, "Material type": Facet.MATERIAL, "Category": Facet.OBJECT_TYPE}
    assert {name: role_of(Column(0, name, WORDS)).facet for name in expected} == expected


def test_an_object_is_captioned_by_its_title_and_never_by_notes(tmp_path, save):
    header = ["id", "Internal notes", "UDF1", "Description", "Series title", "Title", "Object name"]
    lines = [["a1", "fake?", "ask Jo", "A jug", "Ware", "Toby", "jug"], ["a2", "stolen", "ring Al", "", "", "", "cup"]]
    collection = open_collection(save(tmp_path / "a.csv", [header, *lines]))
    assert (collection.caption_column, collection.captions) == ("Title", ["Toby", "cup"])
    collection = open_collection(save(tmp_path / "b.csv", [line[:3] for line in [header, *lines]]))
    assert (collection.caption_column, collection.captions) == (None, ["", ""])


def test_inspect_says_how_to_opt_in(cli, tmp_path, save):
    path = save(tmp_path / "a.csv", [["id", "UDF3"], *zip(CODES, WORDS)])
    assert json.loads(cli("inspect", path, "--json").stdout)["columns"][1]["role"] == "unrecognised"
    assert '--column "UDF3"' in cli("inspect", path).output
