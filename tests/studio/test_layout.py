"""What is in sight, and near at hand."""


def test_download_is_in_sight_and_a_few_tabs_away_even_with_many_shades(page, tmp_path):
    rows = (f"{'Long' * 20} {n},#a0{n:04x}" for n in range(250))
    (tmp_path / "many.csv").write_text("\n".join(["shade,hex", *rows]))
    page.run("document.activeElement.blur()")

    def tabs_to(name):
        for presses in range(1, 30):
            for kind in "keyDown", "keyUp":
                key = {"type": kind, "key": "Tab", "windowsVirtualKeyCode": 9}
                page.browser.execute_cdp_cmd("Input.dispatchKeyEvent", key)
            if page.run("return document.activeElement.id") == name:
                return presses

    assert tabs_to("save-picture") == 3
    page.click("example")
    page.load_catalog(tmp_path / "many.csv")
    page.idle()
    page.run("arguments[0].focus()", page["filter"])
    assert tabs_to("more-shades") == 3  # the whole list is one stop
    page.click("more-shades")
    page.all("#shades input")[249].click()
    for mode in "mend", "whole":
        page.click(f"mode-{mode}")
        assert all(page.in_sight(page[name]) for name in ("save-picture", "more", "picture", "title", "tab-adjust"))
    sizes = page.run("const x = document.documentElement; return [x.scrollWidth, x.scrollHeight]")
    assert sizes == [page.screen["width"], page.screen["height"]]
    assert page.run("return [...document.querySelectorAll('section')].every(x => x.scrollWidth <= x.clientWidth)")
