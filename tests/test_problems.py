"""Faults are data: code reads their fields, and each interface words them for its own reader."""

import ast
import pickle
import re
from pathlib import Path

import pytest

import statwright as sw
from statwright.authoring.examples import run_examples
from statwright.cli.output import flag_advice
from statwright.errors import Remedy

SOURCE = Path(sw.__file__).parent
# The flags in that module are those of pip and npm.
BELOW_THE_TERMINAL = sorted(
    {path for path in SOURCE.rglob("*.py") if SOURCE / "cli" not in path.parents}
    - {SOURCE / "publishing/downloads.py"}
)
FLAG = re.compile(r"(?<![\w(-])--[a-z]{2}|\(--[a-z-]+ [A-Z]")
WORDING = re.compile(r"str\((error|fault|problem)\)|.*\.(message|reason|heading)")
SEARCHES = {"startswith", "endswith", "partition", "find", "index"}


def nodes(paths):
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield f"{path.relative_to(SOURCE)}:{getattr(node, 'lineno', 0)}", node


def reads_wording(node):
    match node:
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[text]):
            return WORDING.fullmatch(ast.unparse(text))
        case ast.Call(func=ast.Attribute(value=text, attr=method)) if method in SEARCHES:
            return WORDING.fullmatch(ast.unparse(text))
    return None


def test_only_the_command_line_names_a_flag():
    named = [
        place
        for place, node in nodes(BELOW_THE_TERMINAL)
        if isinstance(node, ast.Constant) and FLAG.search(str(node.value))
    ]
    # Sharing can only be switched on where the server is started.
    pages = [path for path in SOURCE.rglob("*.html") if path.name != "sharing.html"]
    pages = [p for p in pages if re.search("<code>[^<]*--[a-z]", p.read_text(encoding="utf-8"))]
    assert named + pages == []


def test_no_code_searches_the_wording_of_a_message():
    assert reads_wording(ast.parse("'There is no' in str(error)", mode="eval").body)
    # That module puts msgspec's messages, which have no fields, into our own words.
    files = (path for path in SOURCE.rglob("*.py") if path.name != "decoding.py")
    assert [place for place, node in nodes(files) if reads_wording(node)] == []


def test_each_interface_words_a_remedy_for_itself():
    error = sw.ConflictError("Ada is here.", remedy=Remedy("existing", ("skip", "keep", "rename")))
    assert str(error) == "Ada is here. Set 'existing' to skip, keep or rename."
    assert error.describe(flag_advice) == "Ada is here. Use --existing skip, keep or rename."


def test_a_fault_keeps_its_fields_when_it_is_passed_on():
    error = (
        sw.UnknownNameError.among("value", "strenth", ["strength"])
        .with_prefix("Bo")
        .with_key("amount")
    )
    error = pickle.loads(pickle.dumps(error))
    assert type(error) is sw.UnknownNameError
    assert str(error).startswith("Bo: There is no value")
    [problem] = error.problems
    assert (problem.kind, problem.key, problem.suggestion) == ("unknown", "amount", "strength")


@pytest.mark.parametrize(
    ("typed", "kind"), [({}, "missing"), ({"amount": -1}, "invalid"), ({"amount": "zz"}, "unknown")]
)
def test_a_parameter_at_fault_is_named(typed, kind):
    with pytest.raises(sw.StatwrightError) as caught:
        sw.ruleset("dnd-5e").new("Bo", method="entered").do("damage", **typed)
    assert (caught.value.problem.kind, caught.value.problem.key) == (kind, "amount")


@pytest.mark.parametrize(
    "example",
    [
        'refused = true\nnew."str.mdo" = 3',
        'steps = [{ effect = "Curse", with."str.mdo" = -1, refused = true }]',
        'steps = [{ do = "damage", with.amount = "str.mdo", refused = true }]',
        'steps = [{ do = "damage", with.amuont = 1, refused = true }]',
    ],
)
def test_a_misspelling_is_not_the_refusal_that_an_example_expects(tmp_path, example):
    path = tmp_path / "examples.toml"
    path.write_text(f'ruleset = "dnd-5e"\nmethod = "entered"\n[[example]]\n{example}\n')
    [verdict] = run_examples(path)
    assert re.search("mdo|amuont", verdict.failures[0])
