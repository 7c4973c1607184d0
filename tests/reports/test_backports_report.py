"""The reports of `backports`, with text that tries to steer its reader."""

import re

import pytest
from playwright.sync_api import expect

import bugrank
from bugrank.common.settings import BACKPORT_LISTS, PAGE_FORMATS
from bugrank.common.wording import one_line
from bugrank.miners.git.web_address import site_of_url
from bugrank.reports.backports import report
from bugrank.reports.formats import Screen
from support.browser import PHONE, Visit, fits, serious_faults
from support.maintaining import Maintained, functions
from support.reported import HOSTILE_PATHS, HOSTILE_SUBJECTS
from support.repos import Repo

PATH = HOSTILE_PATHS[0]
SITE = site_of_url("https://github.com/acme/shop", None)


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    shop = Maintained(Repo(tmp_path_factory.mktemp("shop")), {PATH: functions("odd")})
    for number, subject in enumerate(HOSTILE_SUBJECTS):
        taken = shop.edit("main", subject, f"rate + {number}", f"rate - {number}", path=PATH)
        shop.pick(taken, "-x")
        shop.edit("main", f"{subject}\n\nFixes: {taken}", f"rate - {number}", f"rate * {number}", path=PATH)
    shop.fix(2)
    return bugrank.backports(shop.path, rev="stable").document


@pytest.mark.parametrize("shown", BACKPORT_LISTS)
@pytest.mark.parametrize("format", PAGE_FORMATS)
def test_no_format_steers_its_reader(document, format, shown):
    text = report(shown).render(document, format, Screen(), SITE)
    assert not re.search(r"[\x00-\x09\x0b-\x1f]|^\s*::|##\[", text, re.M)


@pytest.mark.parametrize(("scheme", "device"), [("light", {}), ("dark", PHONE)], ids=["wide", "phone"])
def test_the_page_leads_to_the_code_and_gives_the_command(browser, document, tmp_path, scheme, device):
    (tmp_path / "page.html").write_text(report().render(document, "html", Screen(), SITE), encoding="utf-8")
    with Visit(browser, tmp_path / "page.html", color_scheme=scheme, **device) as page:
        expect(page.locator("#picks code")).to_have_text(document["cherry_picks"]["command"])
        follow_ups = page.locator("#missing-1")
        for subject in HOSTILE_SUBJECTS:
            expect(follow_ups).to_contain_text(one_line(subject))
        expect(follow_ups).to_contain_text(PATH)
        address = page.locator("#missing-2 .lines a").get_attribute("href")
        assert address == f"https://github.com/acme/shop/blob/{document['revision']}/src/cart.py#L20"
        page.get_by_text("Already on the branch").click()
        expect(page.locator("#others li")).to_have_count(len(HOSTILE_SUBJECTS))
        assert page.locator("main img").count() == 0 and fits(page) and serious_faults(page) == []
