"""Whatever is typed ends in a result or a message, and a message means that nothing changed."""

import random
import shlex

import statwright as sw

STARTS = """new; new vers; list; show; explain Ada; edit Ada; rename Ada; copy Ace; add Vesna;
    add Ada gear; drop Grom; track Ace; do; do Ada; do @mooks damage; effect Ada; check Ace;
    check Vesna; calc Ada; calc Ada turn; roll; odds; undo; redo; history; log; group; fight;
    fight join; fight leave; settings vers; rules show; rules test; completion bash --line"""
PLAIN_WORDS = """Ada Ace,Grom @mooks @ , = a= =b - -1 0 d6 1/0 damage melee Stealth skills hp str
    amount=2 amount=-d4 amount= amount=9e99 max=0 value=1/3 str=str level=0 budget=x
    effect.hp=d6 difficulty=1/2 roll=99 speed=0 degrees=1 Ace=3 Ace=x active=no --
    --all --json --odds --remove --as --against --step --rounds --option --count=2"""
WORDS = [*PLAIN_WORDS.split(), "", " ", "龍", "'", "\udcff", "a\nb", "\x1b[2J", "9" * 5000]


def test_jumbled_commands(cli):
    chance = random.Random(1)
    with sw.Campaign() as campaign:
        campaign.add_samples()
        for _ in range(600):
            start = chance.choice(STARTS.split(";")).strip()
            line = f"{start} {shlex.join(chance.choices(WORDS, k=chance.randrange(4)))}"
            before = campaign.sequence()
            result = cli.run(line)
            assert "\x1b" not in result.out + result.err, line
            if result.status:
                assert result.err or start.startswith("completion"), line
                assert campaign.sequence() == before, line
            elif campaign.sequence() != before and start.startswith("rename"):
                cli("undo")
