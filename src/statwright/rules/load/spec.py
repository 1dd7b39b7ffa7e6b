"""The shape of a ruleset file. The reader and the JSON Schema are both driven by these types."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeAlias

from msgspec import Struct, field

FORMAT = 3
VALUE_SECTIONS = ("inputs", "values", "conditions")

# A value as a player would type it: a number, true or false, text, or a list of those.
PlainValue: TypeAlias = Any

# A row of a table: such a value, or a further table of rows.
TableCell: TypeAlias = Annotated[Any, "cell"]

# A catalogue's items, each as every file wrote it. They are read when they are wanted.
RawItems: TypeAlias = Annotated[dict[str, Any], "shelf"]
Role: TypeAlias = Literal["actor", "target", "ally", "foe", "other"]
Trait: TypeAlias = Literal[
    "strength", "stamina", "agility", "precision", "intellect", "awareness", "will", "charm"
]


ChapterKey: TypeAlias = Literal[
    "attributes",
    "creation",
    "checks",
    "fights",
    "actions",
    "conditions",
    "lists",
    "tables",
    "options",
    "rulings",
    "details",
    "end",
]


class Place(Struct, frozen=True):
    file: str = ""
    key: str = ""

    def child(self, key: str) -> "Place":
        return Place(self.file, f"{self.key}.{key}" if self.key else key)


class SourceText(Struct, frozen=True):
    """A formula, or a text with {formulas} in it."""

    text: str
    at: Place = Place()


# A formula for each key or tag. One that is written bare, for all of them, has an empty key.
ByScore: TypeAlias = Annotated[dict[str, SourceText], "by score"]


class RawItem(NamedTuple):
    raw: Any
    at: Place
    # What to do to it once it has been read, where names that it may use have moved.
    rewrites: tuple[Callable[[dict[str, Any]], dict[str, Any]], ...] = ()


class Spec(Struct, kw_only=True):
    # The key that a bare value stands for, as in `level = 1` for `level = { default = 1 }`.
    shorthand: ClassVar[str] = ""
    # Groups of keys of which only one can be given.
    exclusive_keys: ClassVar[tuple[tuple[str, ...], ...]] = ()
    # What someone who writes an unknown key here has most likely misunderstood.
    unknown_key_advice: ClassVar[str] = ""
    at: Place = Place()


class DescribedSpec(Spec, kw_only=True):
    label: str = ""
    about: str = ""


class NotationSpec(DescribedSpec, kw_only=True):
    """A way to type a value, such as `{a}({b})`, and the inputs that it sets."""

    pattern: str = ""
    when: SourceText | None = None
    set: dict[str, SourceText] = {}


class DisplayedSpec(DescribedSpec, kw_only=True):
    short: str = ""
    aliases: list[str] = []
    unit: str = ""
    hidden: bool = False
    listed: bool = True
    signed: bool = False
    tags: list[str] = []
    shown: SourceText | None = None
    shown_when: SourceText | None = None
    effect: SourceText | None = None
    notation: dict[str, NotationSpec] = {}


class InputSpec(DisplayedSpec, kw_only=True):
    """A stored value, a parameter, or a field of a list's entries."""

    shorthand = "default"
    exclusive_keys = (("default", "formula"), ("choices", "choices_from", "of"))
    default: PlainValue = None
    formula: SourceText | None = None
    type: Literal["whole", "number", "flag", "text", "dice"] | None = None
    optional: bool = False
    min: int | None = None
    max: int | None = None
    usual: list[int] = []
    unusual: str = ""
    choices: list[str] = []
    choices_from: str = ""
    named: dict[str, PlainValue] = {}
    of: list[str] = []
    count: int = 0
    play: bool = False
    temporary: bool = False


class ParamSpec(InputSpec, kw_only=True):
    """What a player gives to a procedure: a value, another character or one of their entries."""

    type: Literal["whole", "number", "flag", "text", "dice", "character", "tracker"] | None = None  # type: ignore[assignment]
    several: bool = False
    chosen: bool = False
    entry: list[str] = []
    where: SourceText | None = None
    otherwise: str = ""
    without_actions: bool = False


class ValueSpec(DisplayedSpec, kw_only=True):
    """A value worked out from others."""

    shorthand = "formula"
    exclusive_keys = (("formula", "text"),)
    unknown_key_advice = 'What a player types goes in [inputs], and a name with a dot in "quotes".'
    formula: SourceText | None = None
    text: SourceText | None = None
    type: Literal["dice"] | None = None
    of: list[str] = []
    when: SourceText | None = None
    adjusts: str = ""


class RequirementSpec(Spec, kw_only=True):
    """What must be true, and what to say if it is not."""

    shorthand = "that"
    that: SourceText | None = None
    message: SourceText | None = None


class ProcedureSpec(DescribedSpec, kw_only=True):
    """Parameters, working values and requirements, which `uses` can share."""

    uses: list[str] = []
    params: dict[str, ParamSpec] = {}
    let: dict[str, SourceText] = {}
    require: dict[str, RequirementSpec] = {}


class StepSpec(Spec, kw_only=True):
    """Part of an action. It sees what the steps before it did."""

    when: SourceText | None = None
    each: str = ""
    as_: str = field(default="it", name="as")
    first: bool = False
    let: dict[str, SourceText] = {}
    hit: SourceText | None = None
    on: str = ""
    do: str = ""
    effect: SourceText | None = None
    changes: dict[str, SourceText] = {}
    rounds: SourceText | None = None
    until_start: str = ""
    until_end: str = ""
    hangs_on: SourceText | None = None
    end: SourceText | None = None
    add: SourceText | None = None
    to: str = ""
    change: SourceText | None = None
    use: SourceText | None = None
    drop: SourceText | None = None
    track: SourceText | None = None
    restore: list[str] = []
    elapse: SourceText | None = None
    regain: str = ""
    with_: dict[str, SourceText] = field(default={}, name="with")
    set: dict[str, SourceText] = {}
    says: SourceText | None = None
    told: SourceText | None = None


class RechargeSpec(Spec, kw_only=True):
    """When charges come back. Its keys are a trigger's."""

    shorthand = "before"
    before: list[str] = []
    after: list[str] = []
    role: list[Role] = field(default_factory=lambda: ["actor"])
    when: SourceText | None = None


class MoveSpec(ProcedureSpec, kw_only=True):
    """What an action and a trigger have in common."""

    set: dict[str, SourceText] = {}
    says: SourceText | None = None
    steps: dict[str, StepSpec] = {}
    takes: list[str] | None = None
    charges: SourceText | None = None
    recharge: list[RechargeSpec] = []


class ActionSpec(MoveSpec, kw_only=True):
    """Something that changes a character, or several."""

    quick: bool = False
    told: SourceText | None = None
    hit: SourceText | None = None
    per_turn: SourceText | None = None
    routine: SourceText | None = None
    catches: SourceText | None = None
    most_targets: SourceText | None = None
    in_fight: bool | None = None
    refills: list[str] = []


class TriggerSpec(MoveSpec, kw_only=True):
    """A rule that acts when something happens."""

    before: list[str] = []
    after: list[str] = []
    role: list[Role] = field(default_factory=lambda: ["actor"])
    when: SourceText | None = None
    during: str = ""
    with_: dict[str, SourceText] = field(default={}, name="with")
    success: SourceText | None = None
    stop: SourceText | None = None
    reaction: bool = False
    once: Literal["side", "fight"] | None = None


class ConditionSpec(DescribedSpec, kw_only=True):
    """A state that holds while its formula does or, if lasting, until an action clears it."""

    shorthand = "when"
    when: SourceText | None = None
    text: str = ""
    lasting: bool = False
    tags: list[str] = []
    changes: dict[str, SourceText] = {}
    type: str = ""
    unless: SourceText | None = None
    reason: str = ""
    triggers: dict[str, TriggerSpec] = {}


class KindSpec(ValueSpec, kw_only=True):
    """A value with parts of its own. `kind` names another whose parts it starts from."""

    shorthand = "kind"
    unknown_key_advice = (
        "A part goes under 'inputs', 'values' or 'conditions', as in values.mod = …"
    )
    kind: str = ""
    optional: bool = False
    typed: str = ""
    written: SourceText | None = None
    inputs: dict[str, InputSpec] = {}
    values: dict[str, ValueSpec] = {}
    conditions: dict[str, ConditionSpec] = {}


class LimitSpec(RequirementSpec, kw_only=True):
    """A rule that a character must keep: at creation by `methods`, or else always."""

    each: list[str] = []
    methods: list[str] = []
    notice: bool = False
    lenient: bool = False


class GradeSpec(Spec, kw_only=True):
    """A named result of a check."""

    shorthand = "when"
    label: str = ""
    when: SourceText | None = None
    success: bool | None = None


class FollowUpSpec(Spec, kw_only=True):
    """What can be done about a roll once it has been seen."""

    label: str = ""
    when: SourceText | None = None
    wanted: SourceText | None = None
    rolls: dict[str, SourceText] = {}
    bonus: SourceText | None = None
    repeats: bool = False
    do: str = ""
    with_: dict[str, SourceText] = field(default={}, name="with")


class DieSpec(Spec, kw_only=True):
    """A die whose faces hold symbols."""

    shorthand = "faces"
    faces: list[TableCell] = []


class CheckSpec(ProcedureSpec, kw_only=True):
    """Dice plus a bonus against a target."""

    dice: SourceText | None = None
    bonus: SourceText | None = None
    target: SourceText | None = None
    under: bool = False
    succeeds: SourceText | None = None
    fails: SourceText | None = None
    against: SourceText | None = None
    defenseless: SourceText | None = None
    opposed: str = ""
    rolls: dict[str, SourceText] = {}
    parts: dict[str, SourceText] = {}
    grades: dict[str, GradeSpec] = {}
    follow_ups: dict[str, FollowUpSpec] = {}


class SharedSpec(CheckSpec, kw_only=True):
    """What several procedures have in common. Each takes the keys that it could have itself."""

    steps: dict[str, StepSpec] = {}
    told: SourceText | None = None
    takes: list[str] | None = None
    charges: SourceText | None = None
    recharge: list[RechargeSpec] = []
    hit: SourceText | None = None
    per_turn: SourceText | None = None
    catches: SourceText | None = None
    most_targets: SourceText | None = None
    in_fight: bool | None = None
    before: list[str] = []
    after: list[str] = []
    role: list[Role] = []
    when: SourceText | None = None
    during: str = ""
    with_: dict[str, SourceText] = field(default={}, name="with")
    reaction: bool = False


class CalculatorSpec(ProcedureSpec, kw_only=True):
    """Formulas with parameters."""

    gives: dict[str, SourceText] = {}


class GrantSpec(Spec, kw_only=True):
    """An entry that comes with another."""

    shorthand = "entry"
    entry: str = ""
    when: SourceText | None = None


# Written as one list. It is kept under the key where it was written, so that options add to it.
Grants: TypeAlias = Annotated[dict[str, list[GrantSpec]], "by place"]


class ItemSpec(DescribedSpec, kw_only=True):
    """Something in a catalogue. Any other key is one of its list's fields."""

    fields: dict[str, PlainValue] = {}
    require: list[RequirementSpec] = []
    changes: dict[str, SourceText] = {}
    effect_type: str = ""
    actions: dict[str, ActionSpec] = {}
    grants: list[GrantSpec] = []
    triggers: dict[str, TriggerSpec] = {}


class ListSpec(DescribedSpec, kw_only=True):
    """Entries that the player names, such as skills or gear."""

    inputs: dict[str, InputSpec] = {}
    values: dict[str, ValueSpec] = {}
    cost: SourceText | None = None
    paid_from: SourceText | None = None
    partial: bool = False
    suspended: SourceText | None = None
    check: str = ""
    with_: dict[str, SourceText] = field(default={}, name="with")
    bonus: SourceText | None = None
    catalogue: RawItems = {}
    closed: bool = False
    in_printed: bool = False
    triggers: dict[str, TriggerSpec] = {}


class MethodSpec(DescribedSpec, kw_only=True):
    """A way to create a character."""

    scores: list[str] = []
    min: ByScore = {}
    max: ByScore = {}
    roll: ByScore = {}
    cost: ByScore = {}
    budget: SourceText | None = None
    extras: SourceText | None = None
    exact: bool = False
    unspent: bool = True
    array: ByScore = {}
    play: bool = False
    defaults: dict[str, PlainValue] = {}


class EffectSpec(DescribedSpec, kw_only=True):
    """A ready-made effect, such as a spell or an item."""

    changes: dict[str, SourceText] = {}
    rounds: int | None = None
    lasting: bool = False
    type: str = ""
    value: int | None = None
    max: int | None = None
    falls: int = 0
    stacks: bool = False
    unless: SourceText | None = None
    reason: str = ""
    start_turn: ActionSpec | None = None
    end_turn: ActionSpec | None = None
    triggers: dict[str, TriggerSpec] = {}


class PartSpec(DescribedSpec, kw_only=True):
    """A part of a turn, such as an action or a reaction."""

    shorthand = "count"
    count: SourceText | None = None
    off_turn: bool = False


class FightSpec(Spec, kw_only=True):
    """What a fight needs to know about a fighter."""

    pool: str = ""
    out: SourceText | None = None
    dead: SourceText | None = None
    shows: list[str] = []
    prompts: dict[str, SourceText] = {}
    start_turn: ActionSpec | None = None
    end_turn: ActionSpec | None = None
    parts: dict[str, PartSpec] = {}
    passes: SourceText | None = None
    side_initiative: bool = False
    values: dict[str, InputSpec] = {}


class SectionSpec(DescribedSpec, kw_only=True):
    """A part of the sheet."""

    shorthand = "show"
    style: Literal["values", "pools", "matrix", "graph", "calculator"] = "values"
    show: list[str] = []
    parts: list[str] = []
    changed: bool = False
    columns: list[str] = []
    rows: list[str] = []
    corners: list[str] = []
    calculator: str = ""
    over: str = ""


class RulingSpec(Spec, kw_only=True):
    """A decision made where the game's own text is silent, or a fact from outside it."""

    text: str = ""
    reason: str = ""
    affects: list[str] = []
    on_sheet: bool = False


class PassageSpec(Spec, kw_only=True):
    """A chapter of the rulebook in the designer's own words."""

    shorthand = "text"
    label: str = ""
    text: str = ""
    before: ChapterKey = "attributes"


class ConversionSpec(Spec, kw_only=True):
    """Where the game's attributes stand among the traits that all games share."""

    average: int = 0
    peak: int = 0
    score: SourceText | None = None
    traits: dict[str, list[Trait]] = {}


class PatchSpec(Spec, kw_only=True):
    remove: list[str] = []
    method: str = ""
    defaults: dict[str, PlainValue] = {}
    grants: Grants = {}
    inputs: dict[str, InputSpec] = {}
    values: dict[str, ValueSpec] = {}
    conditions: dict[str, ConditionSpec] = {}
    kinds: dict[str, KindSpec] = {}
    stats: dict[str, KindSpec] = {}
    tables: dict[str, dict[str, TableCell]] = {}
    dice: dict[str, DieSpec] = {}
    shared: dict[str, SharedSpec] = {}
    actions: dict[str, ActionSpec] = {}
    checks: dict[str, CheckSpec] = {}
    calculators: dict[str, CalculatorSpec] = {}
    lists: dict[str, ListSpec] = {}
    methods: dict[str, MethodSpec] = {}
    limits: dict[str, LimitSpec] = {}
    effects: dict[str, EffectSpec] = {}
    triggers: dict[str, TriggerSpec] = {}
    fight: FightSpec | None = None
    side: dict[str, InputSpec] = {}
    table: dict[str, InputSpec] = {}
    layout: dict[str, SectionSpec] = {}
    rulings: dict[str, RulingSpec] = {}


class OptionSpec(PatchSpec, kw_only=True):
    """A patch that one character may take, such as a race or a house rule."""

    label: str = ""
    about: str = ""
    one_of: str = ""


class IncludedSpec(Spec, kw_only=True):
    """The text of a file that this one extends, carried inside it."""

    text: str = ""


class RulesetSpec(PatchSpec, kw_only=True):
    """A game, or an overlay that extends one."""

    unknown_key_advice = "The game's own numbers go under a heading such as [inputs] or [values]."
    format: int = 0
    id: str = ""
    name: str = ""
    about: str = ""
    credit: str = ""
    extends: list[str] = []
    subtitle: SourceText | None = None
    conversion: ConversionSpec | None = None
    book: dict[str, PassageSpec] = {}
    renamed: dict[str, str] = {}
    options: dict[str, OptionSpec] = {}
    included: dict[str, IncludedSpec] = {}
