import pytest

from museumtag.catalog.roles import Role, judge
from museumtag.catalog.table import Column

TERMS = ["oak", "bronze", "clay"] * 20
YEARS = ["1950", "1962", "1987"] * 20
CODES = [f"1950.{number}" for number in range(60)]


def role(name, cells, **more):
    return judge(Column(0, name, cells, **more)).role


@pytest.mark.parametrize(
    ("expected", "cells", "headers"),
    [
        (
            Role.DESCRIPTIVE,
            TERMS,
            "Material|OBJNAME|Object type|Description.Material|dc:subject|dc.coverage.spatial|"
            "object_category|Objektbezeichnung|Matière|Techniek|Técnica|PhyMedium|Production.Place|"
            "Find location|Media|style_title|材质|Υλικό|ประเภท",
        ),
        (
            Role.DATE,
            YEARS,
            "Date|Production.Date|dateText|Datierung|CreDateCreated|Année de création|dcterms:date|"
            "Date made|Fecha|Year",
        ),
        (
            Role.PRIVATE,
            TERMS,
            "Acquisition.Method|AcqSource|Donor name|creditline|Current location|Location type|"
            "Standort|Erwerbungsart|Provenance|Mode d'acquisition|Ubicación|Condition|Disposal.Method|"
            "Rights|Sitter|Ethnic group|Depicted person|Gender|Storage place|Donor country|Collection source|"
            "寄贈者",
        ),
        (
            Role.PRIVATE,
            YEARS,
            "AccessionYear|Date acquired|Insurance value|Value|Zugangsdatum|ConditionCheck.Date|"
            "Loan date|Purchase price",
        ),
        (Role.MEASUREMENT, YEARS, "Height|width_cm|Maße|Afmetingen|Gewicht|PhyDiameter|Number of parts"),
        (
            Role.ATTRIBUTION,
            TERMS,
            "Maker|Artist name|dc:creator|Production.Organisation|Künstler|Vervaardiger|Auteur|"
            "Culture|Manufacturer|作者",
        ),
        (
            Role.IDENTIFIER,
            CODES,
            "Accession number|ObjectID|irn|priref|Inv.-Nr.|N° d'inventaire|objectnummer|dc:identifier|Old no.|รหัส",
        ),
        (Role.TEXT, TERMS, "Title|Identification.BriefDescription|Material notes|Beschreibung|Inscription"),
        (
            Role.OTHER,
            YEARS,
            "Date modified|Date cleaned|Collection date|Artist Begin Date|Birth year|Association.Date|ปี|Cat date",
        ),
        (Role.OTHER, TERMS, "Record type|Catalogued by|Status|Image type"),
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
        (Role.DATE, ["c. 1850", "19th century", "1700-1750"]),
        (Role.DESCRIPTIVE, ["青铜", "陶", "玉"]),
        (Role.PICTURE, [r"C:\Photos\a.JPG", "b.tif; c.tif"]),
        (Role.EMPTY, [""]),
    ],
)
def test_cells_alone(expected, cells):
    assert role("ฟิลด์", cells * 20) == expected


def test_cells_outweigh_a_harmless_header():
    assert role("Type", ["gift", "loan"] * 20) == Role.PRIVATE
    assert role("Subject", ["Mary Seacole", "Ira Aldridge", "Mrs Siddons"] * 20) == Role.PRIVATE
    assert role("Format", ["8 x 10", "4 x 5"] * 20) == Role.MEASUREMENT


def test_harmless_cells_that_resemble_guarded_ones():
    assert role("Place", ["New York", "Cape Town", "Paris, France"] * 20) == Role.DESCRIPTIVE
    assert role("Object name", ["Tea Pot", "Sugar Bowl", "Milk Jug"] * 20) == Role.DESCRIPTIVE
    assert role("Type", ["Tea Pot", "Sugar Bowl", "Milk Jug"] * 20) == Role.DESCRIPTIVE


def test_lists_repeat_through_their_values():
    subjects = ["boat", "horse", "tree", "river", "church", "bird", "cloud", "bridge"]
    assert (
        role("Keywords", [f"{one}; {other}" for one in subjects for other in subjects if one != other])
        == Role.DESCRIPTIVE
    )


def test_a_heading_above_the_header_counts():
    assert role("Date", YEARS, group="Acquisition") == Role.PRIVATE
    assert role("Date", YEARS, group="Production") == Role.DATE
