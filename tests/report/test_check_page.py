import html
from dataclasses import replace

from pyverify.report import check_page
from pyverify.report.check import digits_against_conditioning


def test_all_that_comes_from_the_solver_stays_text(hostile_result, markup):
    page = check_page(hostile_result)
    assert "<b " not in page
    assert f"<dd>{markup}: {markup}</dd>" in html.unescape(page)
    assert rb"\udcff" in page.encode()
    assert "The 3 of 4 trials" in page


def test_trials_without_a_condition_number_are_still_drawn(hostile_result):
    ax = digits_against_conditioning(hostile_result.trials[:3])
    points = {marks.get_label(): marks.get_offsets().tolist() for marks in ax.collections}
    last = ax.get_xticks()[-1]
    assert points == {
        "passed": [[2, 15]],
        "failed": [[last, 2]],
        "excused": [[last, 0]],
        "demanded": [[2, 9], [last, 9], [last, 9]],
    }


def test_a_run_with_nothing_to_show(hostile_result):
    page = check_page(replace(hostile_result, findings=(), known=(), trials=(), notes=()))
    assert ">passed<" in page
    assert "Findings" not in page
    assert "No trial had numbers" in page


def test_the_page_opens_with_the_findings_and_copies_a_script(hostile_result, phone, tmp_path):
    (page := tmp_path / "check.html").write_text(check_page(hostile_result), encoding="utf-8")
    phone.add_init_script("navigator.clipboard.writeText = async text => { window.copied = text }")
    phone.goto(page.as_uri())
    assert phone.locator("main > ol > li").first.inner_text().startswith("critical")
    phone.locator("summary").first.click()
    phone.locator("button").first.click()
    assert phone.evaluate("window.copied") == hostile_result.findings[0].script
    assert phone.complaints == []
