"""The bestiary and the import's preview, as a program uses them."""

ROSTER = b"name,ac,hp,Player\nGoblin,15,7,\nOgre,11,59,Sam\n"
FILE = {"name": "m.csv", "ruleset": "dnd-5e"}


def test_a_preview_changes_nothing(table):
    columns = table.gm.post("/api/import/columns", params=FILE, content=ROSTER).json()["columns"]
    assert [(each["key"], each["samples"]) for each in columns] == [
        ("name", ["Goblin", "Ogre"]),
        ("ac", ["15", "11"]),
        ("hp", ["7", "59"]),
        (None, ["Sam"]),
    ]
    assert table.campaign.sequence() == 0


def test_creatures_are_searched_read_spawned_and_removed(table):
    gm = table.gm
    assert gm.post("/api/import", params=FILE | {"bestiary": True}, content=ROSTER).is_success
    [row] = gm.get("/api/bestiary", params={"q": "OG"}).json()["rows"]
    assert gm.get(f"/api/bestiary/{row['id']}").json()["values"]["hp"] == 59
    assert gm.get("/api/bestiary/ogre/sheet").json()["name"] == "Ogre"
    assert not gm.post("/api/bestiary/ogre/spawn", json={"join": True}).is_success
    assert table.campaign.roster().total == 0
    assert gm.post("/api/bestiary/ogre/spawn", json={"count": 2}).is_success
    assert gm.post("/api/bestiary/ogre/remove").is_success
    assert gm.post("/api/bestiary", json={"who": "Ogre 2", "name": "Chief"}).is_success
    assert [row.name for row in table.campaign.bestiary().rows] == ["Chief", "Goblin"]
