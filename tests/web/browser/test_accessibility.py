"""axe-core finds nothing serious on any kind of page or dialog, light or dark."""

from axe_playwright_python.base import AXE_SCRIPT

from statwright.web.html_routes import router
from tests.web.browser import tour

# The themes differ only in color. Behind an open dialog, the page is inert.
AUDIT = """async () => {
  const part = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const found = [];
  for (const [theme, runOnly] of [["light"], ["dark", ["color-contrast", "link-in-text-block"]]]) {
    document.documentElement.dataset.theme = theme;
    const options = { runOnly, resultTypes: ["violations"], preload: false, selectors: false };
    const { violations } = await axe.run(part, options);
    for (const { id, impact, nodes } of violations)
      if (["serious", "critical"].includes(impact))
        found.push([theme, id, nodes[0].html, nodes[0].failureSummary]);
  }
  return found;
}"""


def audit(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(AUDIT)


def passes(stops):
    """The names of the stops, none of which has a fault."""
    found = {name: audit(page) for name, page in stops}
    faults = [" | ".join([name, *fault]) for name in found for fault in found[name]]
    assert not faults, "\n".join(faults)
    return set(found)


def test_the_gms_pages(shared, visit):
    page = visit(shared.server.url)
    passes(tour.walk(shared, page, ["/", "/forecast"]))
    tour.furnish(shared)
    passes(tour.gm_pages(shared, page))


def test_every_dialog(shared, visit):
    tour.furnish(shared)
    opened = passes(tour.dialogs(shared, visit(shared.server.url)))
    routes = {route.path for route in router.routes if route.path.startswith("/dialogs/")}
    assert routes - opened == {"/dialogs/manage/{dialog}"}
    assert "/dialogs/manage/rename" in opened


def test_answers_and_guests_on_a_phone(shared, visit):
    tour.furnish(shared)
    page = visit(shared.server.url, "phone")
    passes(tour.answers(shared, page))
    passes(tour.guests(shared, page))


def test_a_nameless_button_and_faint_text_would_be_found(table, visit):
    page = visit(table.address)
    page.locator(".theme").evaluate("button => button.removeAttribute('aria-label')")
    page.locator("h1").evaluate("title => title.style.color = '#222'")
    found = [(theme, rule) for theme, rule, *_ in audit(page)]
    assert found == [("light", "button-name"), ("dark", "color-contrast")]
