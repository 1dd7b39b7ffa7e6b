"""Every kind of page and dialog, shown in turn. Each tour yields a name and the page."""

from playwright.sync_api import expect

from statwright.service.sharing import links
from tests.play.ambush import fighter
from tests.web.browser.steps import field, open_dialog, press

OPEN = "address => import('/static/overlay.js').then((overlay) => overlay.open(address))"
OFFERED = """all => all.map(
  (each) => each.dataset.dialog + ("ticked" in each.dataset ? "?who=" + %d : ""))"""


def furnish(table):
    """The sample parties in their fight, and something in every list."""
    campaign = table.armory("Bo")
    campaign.add_samples()
    campaign.keep(fighter("Cy", "retort", "legend"))
    campaign.do("Cy", "damage", {"amount": 1})
    campaign.check("Bo", "venture", {"base": "2,3,4"})
    campaign.add("Bo", "gear", "Salve")
    campaign.new("vers", "Gone")
    campaign.remove("Gone")
    campaign.keep_creature("Old Bones")


def sheet_of(table, name):
    return f"/characters/{table.id(name)}"


def walk(table, page, paths):
    for path in paths:
        page.goto(table.address + path)
        expect(page.locator(".working, [aria-busy=true]")).to_have_count(0)
        yield path, page


def gm_pages(table, page):
    creature = table.campaign.bestiary().rows[0].id
    sheets = [
        sheet_of(table, name) for name in ("Ada", "Nightjar", "Isaude", "Vesna", "Brenna", "Cy")
    ]
    paths = ["/", "/tracker", "/forecast", "/odds?e=3d6&e=4d6kh3", "/history", "/sharing", "/files"]
    paths += ["/bestiary", f"/bestiary/{creature}", "/games", "/games/bean-me", "/nowhere"]
    paths += ["/games/dnd-5e/catalogue", "/games/vers/optimize", "/new/bean-me", "/new/dnd-5e"]
    paths += ["/campaigns"]
    paths += ["/editor"]
    yield from walk(table, page, paths + sheets)


def dialogs(table, page):
    """The first of each kind that these pages offer, and that those dialogs offer in turn."""
    sheets = [sheet_of(table, name) for name in ("Isaude", "Ada", "Bo")]
    paths = ["/tracker", *sheets, "/?group=heroes", "/games", "/games/bean-me", "/sharing"]
    paths += ["/campaigns"]
    kinds = set()

    def offered(within):
        return page.locator(f"{within} [data-dialog]").evaluate_all(OFFERED % table.id("Ace"))

    for _ in walk(table, page, paths):
        addresses = offered("main")
        for address in addresses:
            path, _, query = address.partition("?")
            # Adding an entry and changing one have the same path.
            kind = path + (" to change" if path.endswith("entry") and "name=" in query else "")
            if kind not in kinds:
                kinds.add(kind)
                page.evaluate(OPEN, address)
                expect(page.locator("#dialog[open]:not(:has([aria-busy=true]))")).to_be_visible()
                addresses += offered("dialog")
                yield kind, page


def answers(table, page):
    """What appears only once something has been typed or pressed."""
    page.goto(table.address + "/tracker")
    dialog = open_dialog(page, "Pistol")
    press(dialog, "Roll")
    expect(dialog.locator(".refusal")).to_be_visible()
    yield "a refusal", page
    field(dialog, "Nightjar").check()
    expect(dialog).to_contain_text("to hit")
    yield "an attack's odds", page
    field(dialog, "Roll").fill("12")
    press(dialog, "Roll")
    expect(page.locator(".toast")).to_be_visible()
    field(page, "Choose Ace").check()
    yield "an attack's result", page

    page.goto(table.address + sheet_of(table, "Bo"))
    dialog = open_dialog(page, "Venture")
    press(dialog, "Roll")
    expect(dialog.locator(".faces")).to_be_visible()
    yield "a check's result", page
    press(dialog, "Close")
    open_dialog(page, "Write notes").get_by_role("textbox").fill("Owes Ada a favor.")
    press(dialog, "Close")
    expect(page.get_by_role("alertdialog")).to_be_visible()
    yield "a question", page
    press(page, "Discard it")


def guests(table, page):
    campaign = table.campaign
    held = {
        "a player's sheet": links.player_link(campaign, "Nightjar"),
        "the shared screen": links.screen_link(campaign),
        "an invitation": links.invite(campaign, "bulletproof-blues"),
    }
    for name, link in held.items():
        page.goto(table.server.site.url(link))
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        yield name, page
    page.context.clear_cookies()
    page.goto(table.address)
    yield "no link", page
