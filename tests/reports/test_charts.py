"""The scan page's map and curves, in Chromium."""

import pytest
from playwright.sync_api import expect

from support import reported
from support.browser import PHONE
from support.pages import TILES, box_of, fill_of, names, point_in, with_rows


def test_the_charts_show_the_data_and_follow_the_theme(visit, scan):
    with visit(scan, charts=True, color_scheme="light") as page:
        best = scan["overview"]["backtest"]["lead"]["over"]
        expect(page.locator("#curves .legendtext")).to_have_text(["bugrank", best, "random order"])
        expect(page.locator("#curves .xtitle")).to_have_text("Files read, from the top")
        assert page.locator("body").inner_text().count("the best") == 1
        expect(page.locator(TILES)).to_have_count(30 + 4)
        page.mouse.click(*point_in(page, "util"))
        expect(page.locator(TILES)).to_have_count(9 + 1)
        rows = {row["path"][9:]: row for row in scan["overview"]["rows"] if row["path"].startswith("src/util/")}
        largest, next_largest = sorted(rows, key=lambda name: -rows[name]["lines"])[:2]
        one, other = (box_of(page, name) for name in (largest, next_largest))
        areas = one["width"] * one["height"] / other["width"] / other["height"]
        assert areas == pytest.approx(rows[largest]["lines"] / rows[next_largest]["lines"], rel=0.05)

        def brightness(name):
            return sum(fill_of(page, name))

        calm = min(largest, next_largest, key=lambda name: rows[name]["probability"])
        assert brightness("module_8.py") < brightness(calm)
        page.click("#theme")
        expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")
        assert brightness("module_8.py") > brightness(calm)
        page.mouse.click(*point_in(page, "module_8.py"))
        expect(page.locator("dialog")).to_contain_text("fix: lost value 8")


def test_twenty_thousand_files_in_one_folder_are_drawn_a_part_at_a_time(visit, scan):
    like = scan["overview"]["rows"][-1]
    rows = [like | {"rank": rank, "path": f"flat/file_{rank}.py"} for rank in range(1, 20_001)]
    rows[-1] |= {"probability": 1}
    with visit(with_rows(scan, rows), charts=True) as page:
        page.select_option("#scope", "all")
        page.click("#more")
        expect(page.locator("#status")).to_have_text("Showing 200 of 20,000 files.")
        page.fill("#filter", "file_19999")
        assert names(page) == ["flat/file_19999.py"]
        assert fill_of(page, "file_20000.py") == [140, 45, 20]
        page.mouse.click(*point_in(page, "19,599 other files"))
        expect(page.locator("#labels")).to_contain_text("19,199 other files")
        assert page.locator(TILES).count() < 500


def test_long_chains_are_folded_and_every_top_tile_has_a_name(visit, scan):
    like = scan["overview"]["rows"][-1]
    paths = [f"codec-part{part}/src/main/java/io/shop/Codec{file}.java" for part in range(40) for file in range(9)]
    rows = [like | {"rank": rank, "path": path, "lines": rank} for rank, path in enumerate(paths, 100)]
    with visit(with_rows(scan, [row | {"rank": rank} for rank, row in enumerate(rows, 1)]), charts=True) as page:
        labels = page.locator("#labels [data-name^=codec-part]")
        expect(labels).to_have_count(40)
        assert "codec-part39/…/shop" in labels.all_text_contents()


def test_by_density_the_chart_is_of_recall_by_lines_read(visit, released):
    scan = reported.overview(released, by="density")
    with visit(scan, charts=True) as page:
        expect(page.locator("#curves .xtitle")).to_have_text("Lines read, from the top")
        at_a_fifth = page.evaluate("curves.data.at(-1).y[curves.data.at(-1).x.indexOf(20)]")
        assert at_a_fifth == pytest.approx(100 * scan["overview"]["backtest"]["lead"]["mean"], abs=0.2)


@pytest.fixture
def modules(scan):
    """Six modules of one large file and 150 small ones. The two riskiest files are the smallest of all."""
    like = scan["overview"]["rows"][-1] | {"probability": 0.1}
    sizes = {"Table": 4000} | {f"Part{number}": 100 for number in range(150)}
    calm = [
        like | {"path": f"module{module}/{name}.java", "lines": lines}
        for module in range(6)
        for name, lines in sizes.items()
    ]
    risky = [
        like | {"path": f"{module}/{name}.java", "lines": 5, "probability": 0.9}
        for module, name in (("module1", "PoolingAllocator"), ("module4", "AbstractRingChannel"))
    ]
    return with_rows(scan, [row | {"rank": rank} for rank, row in enumerate([*risky, *calm], 1)])


@pytest.mark.parametrize("device", [{}, PHONE], ids=["wide", "phone"])
def test_the_riskiest_files_have_names_however_small_they_are(visit, modules, device):
    with visit(modules, charts=True, **device) as page:
        for name in ("PoolingAllocator", "AbstractRingChannel"):
            assert page.locator(f"#labels [data-name^={name}]").text_content().replace("\n", "").startswith(name)


def test_a_click_on_the_rest_of_a_module_opens_the_whole_module(visit, modules):
    with visit(modules, charts=True) as page:
        page.mouse.click(*point_in(page, "150 other files"))
        expect(page.locator("#trail button").last).to_contain_text("module")
        expect(page.locator("#labels [data-name='Table.java']")).to_have_count(1)


def test_the_tooltip_lies_above_the_tiles_names(visit, modules):
    with visit(modules, charts=True) as page:
        page.mouse.move(*point_in(page, "PoolingAllocator.java"))
        tooltip = page.locator("#treemap .hovertext")
        expect(tooltip).to_contain_text("90% chance, rank 1")
        box = tooltip.bounding_box()
        inner = {"x": box["x"] + 10, "y": box["y"] + 3, "width": box["width"] - 20, "height": box["height"] - 6}
        before = page.screenshot(clip=inner)
        page.evaluate("labels.style.background = 'red'")
        assert page.screenshot(clip=inner) == before


def test_a_page_printed_from_the_dark_theme_has_the_colours_of_its_legend(visit, modules):
    read = """() => ({
        legend: getComputedStyle(document.querySelector(".scale i")).backgroundImage,
        tiles: [...document.querySelectorAll("#treemap .surface")].map((tile) => tile.style.fill),
    })"""
    with visit(modules, charts=True, color_scheme="light") as page:
        page.click("#theme")
        dark = fill_of(page, "PoolingAllocator.java")
        page.evaluate(f"printMedia.addEventListener('change', () => window.printed ??= ({read})())")
        page.pdf()
        printed, riskiest = page.evaluate("printed"), "rgb(140, 45, 20)"
        assert printed["legend"].endswith(f"{riskiest})") and printed["tiles"].count(riskiest) == 2
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        assert fill_of(page, "PoolingAllocator.java") == dark != [140, 45, 20]


def test_the_sentence_and_the_chart_follow_the_chosen_ranker(visit, scan):
    backtest = scan["overview"]["backtest"]
    other = next(lead for lead in backtest["leads"] if lead["over"] not in (backtest["lead"]["over"], "chance"))
    with visit(scan, charts=True) as page:
        page.select_option("#rival", other["over"])
        for _ in ("as chosen", "after a reload"):
            expect(page.locator("#lead")).to_contain_text(f"Against {other['over']}: {other['mean']:+.3f}")
            expect(page.locator("#curves .y2title")).to_contain_text(other["over"])
            page.reload()
