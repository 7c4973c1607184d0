"""Reading bugrank's pages in the browser."""

import json

from bugrank.miners.git.web_address import site_of_url

NAMES, TILES = "#rows tr.unit button", "#treemap .slice"
HOME = "https://github.com/team/shop"
SITE = site_of_url(HOME)


def names(page):
    return page.locator(NAMES).all_text_contents()


def box_of(page, name):
    """Where a tile is. Its label covers it exactly."""
    label = page.locator(f"#labels [data-name={json.dumps(name)}]").first
    label.scroll_into_view_if_needed()
    return label.bounding_box()


def point_in(page, name):
    box = box_of(page, name)
    return box["x"] + 8, box["y"] + 8


def fill_of(page, name):
    script = "([x, y]) => document.elementFromPoint(x, y).style.fill.match(/\\d+/g).map(Number)"
    return page.evaluate(script, list(point_in(page, name)))


def addresses(locator):
    return locator.locator("a").evaluate_all("links => links.map(link => link.href)")


def with_rows(scan, rows):
    return scan | {"ranked": len(rows), "overview": scan["overview"] | {"rows": rows}}
