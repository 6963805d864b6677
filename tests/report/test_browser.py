"""The pages in headless Chromium, at the width of a small phone."""

import re

import numpy as np
import pytest

from pyverify.report import check_page
from pyverify.report.sample import BETA, SIGMA, simulate

FITS = """() => document.documentElement.scrollWidth <= innerWidth
    && [...document.images].every(image => image.naturalWidth > 0)"""


def test_every_page_fits_loads_nothing_and_logs_nothing(phone, site):
    for page in sorted(site.iterdir()):
        phone.goto(page.as_uri())
        assert phone.evaluate(FITS), page.name
    assert phone.complaints == []


def test_the_browser_would_report_a_missing_resource_and_a_wide_page(phone, tmp_path):
    page = tmp_path / "bad.html"
    page.write_text('<script src="absent.js"></script><p style="width: 900px">wide')
    phone.goto(page.as_uri())
    assert not phone.evaluate(FITS)
    assert any("absent.js" in complaint for complaint in phone.complaints)


def test_fractions_are_typeset(phone, site):
    phone.goto((site / "hoerl-kennard-derivative.html").as_uri())
    top, bottom = (phone.locator("mfrac > *").nth(k).bounding_box() for k in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"]


def test_the_slider_moves_all_three_panels_to_the_right_values(phone, site):
    X, y = simulate()
    X = X - X.mean(axis=0)
    phone.goto((site / "explore.html").as_uri())
    places = []
    for position, lam in (40, 1), (80, 100):
        phone.get_by_role("slider").fill(str(position - 1))
        phone.get_by_role("slider").press("ArrowRight")
        inverse, d = np.linalg.inv(X.T @ X + lam * np.eye(5)), np.linalg.svdvals(X)
        bias, variance = np.sum((lam * inverse @ BETA) ** 2), np.sum((SIGMA * X @ inverse) ** 2)
        right = [*inverse @ X.T @ y, *d**2 / (d**2 + lam), bias, variance, bias + variance]
        shown = phone.locator("td.number").all_inner_texts()
        assert phone.locator("output").inner_text() == str(lam)
        assert [float(text.replace("−", "-")) for text in shown] == pytest.approx(right, abs=6e-4)
        df, factors = re.findall(r"\d\.\d+", phone.locator("#freedom").inner_text())
        total = np.sum(d**2 / (d**2 + lam))
        assert [float(df), float(factors)] == pytest.approx([total + 1, total], abs=6e-3)
        places.append([dot.bounding_box()["x"] for dot in phone.locator("circle").all()])
    assert np.less(*places).tolist() == [True] * len(right)
    assert phone.complaints == []


def test_the_keyboard_alone_calms_the_first_pages_coefficients(phone, site):
    def swing():
        points = phone.locator("polyline").first.get_attribute("points").split()
        return np.ptp([float(point.split(",")[1]) for point in points])

    phone.goto((site / "index.html").as_uri())
    before = swing()
    for _ in range(7):  # the link to the content, the five pages, and the slider
        phone.keyboard.press("Tab")
    for _ in range(9):
        phone.keyboard.press("ArrowRight")
    assert phone.locator("output").inner_text() == "5"
    assert swing() < before / 10


def test_with_no_script_the_pages_show_their_numbers_and_a_disabled_slider(browser, site):
    tab = browser.new_page(java_script_enabled=False)
    for name in "index", "explore":
        tab.goto((site / f"{name}.html").as_uri())
        assert tab.get_by_role("slider").is_disabled()
        assert all(tab.locator("output, td.number").all_inner_texts())
    tab.close()


def test_the_check_page_fits_and_shows_markup_as_text(phone, hostile_result, markup, tmp_path):
    page = tmp_path / "check.html"
    page.write_text(check_page(hostile_result), encoding="utf-8")
    phone.goto(page.as_uri())
    assert phone.title().startswith(markup)
    assert phone.locator("#injected").count() == 0
    assert phone.evaluate(FITS)
    assert phone.complaints == []
