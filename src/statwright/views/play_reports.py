"""A report for each character in an action or a turn: its events, and what they changed."""

from collections import defaultdict
from collections.abc import Mapping

from statwright.character.state import State
from statwright.play.events import (
    Acted,
    Checked,
    Event,
    Offered,
    PassedOver,
    Rolled,
    Struck,
    Tallied,
    Triggered,
    TurnBegan,
)
from statwright.play.scene import PlayResult, Scene
from statwright.views.report import Report, compare
from statwright.views.wording import report_lines


def reports_of(before: Scene, played: PlayResult) -> dict[int, Report]:
    """For each character whom anything happened to, in the order in which it first did."""
    after, events = played.scene.states, defaultdict(list)
    for event in played.events:
        if type(event) not in (TurnBegan, PassedOver):
            events[event.who].append(event)
    changed = (who for who, state in after.items() if state is not before.states[who])
    acts = [event for event in played.events if type(event) is Acted]
    between = {who for event in acts if event.on for who in (event.who, *event.on)}
    asked = {event.who for event in acts if event.by != event.who}
    reports = {}
    for who in dict.fromkeys([*events, *changed]):
        report = compare(before.states[who], after[who])
        report.with_others = who in between
        _add_events(report, events[who], after)
        if who in asked or report.changed or report.is_news:
            reports[who] = report
    return reports


def _add_events(report: Report, events: list[Event], states: Mapping[int, State]) -> None:
    """What was said in play comes before any remark on what it changed."""
    remarks, report.said, story, aimed = report.said, [], [list[str]()], False
    for event in events:
        if aimed and type(event) in (Checked, Struck):
            story, aimed = [*story, []], False
        lines = report_lines(event, lambda who: states[who].record.name)
        if type(event) is Checked:
            report.checks.append(event.result)
        elif type(event) is Offered:
            if event.applies and event.affordable and event.label not in report.offers:
                report.offers.append(event.label)
        elif type(event) is Rolled:
            report.rolls.append(event.roll)
        else:
            lines = [each for each in lines if each not in story[-1]]
            report.said += lines
        story[-1] += lines
        report.changed |= type(event) is Tallied
        aimed |= type(event) is Struck and event.aimed
    remarks = [each for each in remarks if each not in report.said]
    report.said += remarks
    story[-1] += remarks
    # What a turn triggers is also told in order.
    is_triggered = any(type(each) is Triggered for each in events)
    is_undergone = all(each.by is not None for each in events if type(each) is Acted)
    if report.with_others or is_triggered or is_undergone:
        report.story = story if story[0] else []
