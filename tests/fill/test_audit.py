import shutil


def test_planted_mistakes_come_first(museum, run, lines):
    oak = [record for record, row in enumerate(museum.rows) if row["Material"] == "Oak"]
    jade = [record for record, row in enumerate(museum.rows) if row["Material"] == "Jade"]
    for record in oak[20::30][:2]:
        museum.rows[record]["Material"] = "Lapis"
    museum.rows[oak[5]]["Material"] = "OAK"
    museum.rows[oak[6]]["Material"] = "oak?"
    museum.rows[oak[7]]["Object type"] = "chairr"
    museum.draw(oak[10], (30, 50, 220))
    shutil.copy(museum.images / museum.rows[jade[0]]["Image"], museum.images / museum.rows[jade[9]]["Image"])
    before = museum.save().read_bytes()
    run(museum, "audit", "--column", "Material", "--column", "Object type")

    def found(kind):
        suspects = lines(museum, "suspects.csv", kind=kind)
        return [(int(line["row"]) - 2, line["current"], line["value"]) for line in suspects]

    # The misplaced picture may also cast doubt on its own row's values.
    values = [each for each in found("value") if each[0] != oak[10]]
    assert sorted(values) == [(record, "Lapis", "Oak") for record in oak[20::30][:2]]
    assert found("spelling") == [(oak[7], "chairr", "chair"), (oak[5], "OAK", "Oak")]
    assert found("picture")[0][0] == oak[10]
    assert [record for record, *_ in found("duplicate")] == [jade[0], jade[9]]
    suspects = lines(museum, "suspects.csv")
    assert list(suspects[0])[:6] == ["row", "id", "column", "current", "value", "confidence"]
    assert suspects == sorted(suspects, key=lambda line: -float(line["confidence"]))
    assert (museum.folder / "catalog.csv").read_bytes() == before
