"""What a person does on a page, by the names that they see or hear."""

from playwright.sync_api import expect


def press(within, name):
    button = within.get_by_role("button", name=name, exact=True).first
    expect(button).not_to_have_attribute("aria-busy", "true")
    settle(button.page)
    button.click()


def settle(page):
    """For a moment after a tap, the page takes no other."""
    shown = "(document.querySelector('iframe#page')?.contentDocument ?? document)"
    page.wait_for_function(f"() => !{shown}.documentElement.matches('.settling')")


def question(page):
    return page.get_by_role("alertdialog")


def answer(page, name):
    press(question(page), name)


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def field(within, label):
    return within.get_by_label(label, exact=True).locator("visible=true").first


def value(page, key):
    return page.locator(f'main [data-key="{key}"]').first


def open_dialog(page, name):
    press(page.locator("main"), name)
    expect(page.get_by_role("dialog")).to_be_visible()
    return page.get_by_role("dialog")


def finish(dialog, name):
    press(dialog, name)
    expect(dialog).to_be_hidden()
