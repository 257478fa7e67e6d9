"""Drives the workspace with the mouse and the keys, by the text on its pages."""

from playwright.sync_api import expect

from tests.samples import find

_SCROLL_TO = """([page, y]) => {
  const stage = document.getElementById("stage");
  const view = stage.getBoundingClientRect();
  const sheet = stage.querySelector(`[data-page="${page}"]`);
  const at = sheet.getBoundingClientRect().top + y * sheet.offsetHeight;
  if (at < view.top + 40 || at > view.bottom - 40) stage.scrollTop += at - view.top - view.height / 2;
  return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""


class Workspace:
    def __init__(self, page, reading=None):
        """Without a reading, only what needs no place on a page works."""
        self.page, self.reading = page, reading

    def ready(self):
        expect(self.page.locator('.sheet[data-image="shown"]').first).to_be_attached()
        return self

    def point(self, token, across=0.5):
        """Where a token is in the window, once it has been scrolled to."""
        number, (x0, top, x1, bottom) = int(self.reading.page[token]), self.reading.box[token].tolist()
        self.page.evaluate(_SCROLL_TO, [number, top])
        sheet = self.page.locator(f'.sheet[data-page="{number}"]').bounding_box()
        return sheet["x"] + (x0 + across * (x1 - x0)) * sheet["width"], sheet["y"] + (top + bottom) / 2 * sheet[
            "height"
        ]

    def range_of(self, words):
        return find(self.reading, words) if isinstance(words, str) else words

    def drag(self, words):
        """`words` is a text or a token range."""
        start, end = self.range_of(words)
        self.page.mouse.move(*self.point(start, 0.2))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(end - 1, 0.9), steps=2)
        self.page.mouse.up()

    def click(self, words, count=1):
        self.page.mouse.click(*self.point(self.range_of(words)[0]), click_count=count)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def label(self, words, key):
        self.drag(words)
        self.press(key)

    def saved(self):
        expect(self.page.locator("#save-state")).to_have_text("Saved")

    def read_everything(self):
        """Checks screen after screen, as someone who finds nothing more to label would."""
        self.press("Escape")
        for _ in range(200):
            for sheet in self.page.locator(".sheet:has(img[src])").all():
                expect(sheet).to_have_attribute("data-image", "shown")
            self.press("Shift+C")
            self.page.evaluate("new Promise(requestAnimationFrame)")
            if self.page.locator("#outline-count").text_content() == "all read":
                return
        raise AssertionError("the reading never ends")

    def finish(self):
        self.press("Control+Enter")
        self.page.get_by_role("dialog").get_by_role("button", name="Finish").wait_for()
        self.press("Enter")
