"""What the GM keeps from the players, and allows them, from the terminal."""


def test_fighters_enter_hidden_and_players_are_let_act_out_of_turn(cli):
    for name in ("Ace", "Imp", "Orc", "Elf"):
        cli(f"new vers {name}")
    cli("fight start Ace=3 --against Imp=2 --hidden Imp Orc=1")
    fight = cli.json("fight join Elf=0 --hidden Elf")
    assert [(each["name"], each["side"], each["hidden"]) for each in fight["members"]] == [
        ("Ace", 1, False),
        ("Imp", 2, True),
        ("Orc", 2, False),
        ("Elf", 0, True),
    ]
    cli("fight allow")
    assert "out of turn" in cli("fight next")
    assert not cli.json("fight allow --off")["out_of_turn"]
