import html
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from pyverify import InputError
from pyverify.claims.verification import LawResult
from pyverify.report import gallery, mathml, require_free, write_site

PARTS = {"msubsup": 3, "munderover": 3}
PARTS |= dict.fromkeys(["mfrac", "msub", "msup", "mover", "munder"], 2)


def read(folder, name):
    return (folder / f"{name}.html").read_text(encoding="utf-8")


def statuses(page):
    return set(re.findall(r'<span class="status [\w-]+">([\w ]+)<', page))


def test_each_claim_has_a_page_with_all_its_parts(site, recorded):
    for verdict in recorded.verdicts:
        page = read(site, verdict.claim.id)
        text = html.unescape(re.sub("<[^>]*>", "", page))
        assert mathml.prose(verdict.claim.wording.statement) in page
        assert verdict.theorems[0].statement in text
        assert "a-law" in text
        assert '<ol class="steps">' in page
        assert ("<img" in page) == (verdict.claim.id in gallery.DRAWINGS)


def test_each_figure_belongs_to_a_claim(recorded):
    assert set(gallery.DRAWINGS) <= {verdict.claim.id for verdict in recorded.verdicts}


def test_every_formula_is_well_formed_and_has_no_latex_left(site):
    for page in site.iterdir():
        for formula in re.findall("<math.*?</math>", page.read_text(encoding="utf-8")):
            assert re.findall(r"\\\w+|&amp;", formula) == [], page.name
            for element in ElementTree.fromstring(formula).iter():
                assert len(element) == PARTS.get(element.tag, len(element)), page.name


def test_links_join_all_the_pages_and_lead_nowhere_else(site, recorded):
    pages = {page.name: page.read_text(encoding="utf-8") for page in site.iterdir()}
    links = {
        name: set(re.findall(r'(?:href|src)="(?!data:|#)([^"#]*)', pages[name])) for name in pages
    }
    assert links["index.html"] == set().union(*links.values()) == set(pages)
    assert sum(link.startswith("pitfall-") for link in links["pitfalls.html"]) == 11
    for name, page in pages.items():
        for target, anchor in re.findall(r'href="([^"#]*)#(.*?)"', page):
            assert f'id="{anchor}"' in pages[target or name]


def test_claims_link_to_each_other_by_title_and_both_ways(site):
    def links(name, label):
        (entry,) = re.findall(f"<dt>{label}</dt>(.*?)</dd>", read(site, name))
        return dict(re.findall(r'href="(.*?).html">(.*?)</a>', entry))

    assert 'see <a href="gram-posdef.html">The ridge matrix always' in read(site, "closed-form")
    assert "gram-posdef" in links("closed-form", "Builds on")
    assert links("gram-posdef", "Used by")["closed-form"] == "The closed form"
    assert links("hat-matrix", "Pitfalls")["pitfall-projection"].startswith("False: ")
    assert "hat-matrix" in links("pitfall-projection", "Corrected by")
    for page in site.iterdir():
        assert not re.search(r"\(see [a-z]", page.read_text(encoding="utf-8")), page.name


def test_a_pitfall_is_labelled_false_and_its_correction_true(site, recorded):
    for claim in (verdict.claim for verdict in recorded.verdicts if verdict.claim.is_pitfall):
        assert claim.title.startswith("False: ")
        for page in read(site, "pitfalls"), read(site, claim.id):
            assert f"<strong>False.</strong> {mathml.prose(claim.wording.false)}" in page
            assert f"<strong>True.</strong> {mathml.prose(claim.wording.statement)}" in page


def test_a_symbol_is_defined_in_the_open_where_it_first_appears(site):
    def new(name):
        return "".join(re.findall('<section id="symbols">.*?</section>', read(site, name), re.S))

    assert "the hat matrix" in new("hat-matrix")
    assert "the hat matrix" not in new("degrees-of-freedom")
    assert "the hat matrix <span" in read(site, "degrees-of-freedom")


def test_the_first_page_starts_with_the_problem_and_leaves_out_the_build(site):
    index = read(site, "index")
    assert re.findall('<section id="(.*?)"', index)[:3] == ["problem", "by-hand", "lessons"]
    assert "Mathlib" not in index
    assert "Mathlib" in read(site, "checks")


def test_a_recorded_proof_is_nowhere_shown_as_proved(site):
    shown = (statuses(page.read_text(encoding="utf-8")) for page in site.iterdir())
    assert set().union(*shown) == {"recorded", "derived", "held"}
    assert "Lean did not check the proofs" in read(site, "checks")


def test_a_claim_with_no_proof_says_so(recorded, tmp_path):
    unproved = replace(recorded.verdicts[0], proof=None, theorems=())
    write_site(replace(recorded, verdicts=(unproved,)), tmp_path)
    assert "Without a Lean proof: 1 (one-predictor)." in read(tmp_path, "checks")
    assert "This claim is not proved in Lean." in read(tmp_path, "one-predictor")
    assert statuses(read(tmp_path, "checks")) == {"not proved", "derived", "held"}


@pytest.mark.parametrize(("proof", "held"), [("proved", "1 of 1"), ("stale", "0 of 1")])
def test_a_proof_is_shown_with_its_own_status(one_claim, tmp_path, proof, held):
    write_site(one_claim(proof), tmp_path)
    index, page = read(tmp_path, "checks"), read(tmp_path, "one-predictor")
    assert statuses(index) == statuses(page) == {proof, "derived", "held"}
    assert f"{held} claims pass their checks" in index
    assert ("Lean checked this" in page) == (proof == "proved")


def test_the_command_writes_failures_as_text_and_exits_1(
    cli, one_claim, markup, tmp_path, monkeypatch
):
    laws = (LawResult("a-law", 2, markup),)
    failed = one_claim("failed", derivation="failed", derivation_failure=markup, laws=laws)
    monkeypatch.setattr("pyverify.claims.verify", lambda **_: failed)
    assert cli("report", "--out", tmp_path).exit_code == 1
    page = read(tmp_path, "one-predictor")
    assert statuses(page) == statuses(read(tmp_path, "checks")) == {"failed"}
    assert html.unescape(page).count(markup) == 2
    assert "<b " not in page
    assert '<ol class="steps">' not in page
    assert "Some checks failed" in read(tmp_path, "index")


def test_a_second_report_replaces_the_first_and_nothing_else(cli, one_claim, tmp_path, monkeypatch):
    (tmp_path / "notes.html").write_text("mine")
    write_site(one_claim("proved"), tmp_path)
    monkeypatch.setattr("pyverify.claims.verify", lambda **_: one_claim("recorded"))
    assert cli("report", "--out", tmp_path).exit_code == 0
    assert "proved" not in statuses(read(tmp_path, "checks"))
    assert read(tmp_path, "notes") == "mine"


@pytest.mark.parametrize("name", ["index", "one-predictor"])
def test_a_users_page_in_the_way_stops_everything(one_claim, tmp_path, name):
    (tmp_path / f"{name}.html").write_text("mine")
    with pytest.raises(InputError, match="not from an earlier report"):
        write_site(one_claim(), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_link_or_a_file_in_the_way_is_refused(tmp_path):
    (tmp_path / "index.html").symlink_to(tmp_path / "absent")
    with pytest.raises(InputError, match="not from an earlier report"):
        require_free(tmp_path, [])
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="needs a folder"):
        require_free(tmp_path / "file" / "below", [])


def test_the_command_refuses_before_it_verifies(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("pyverify.claims.verify", lambda **_: pytest.fail("it verified"))
    (tmp_path / "index.html").write_text("mine")
    result = cli("report", "--out", tmp_path)
    assert result.exit_code == 2
    assert "index.html is not from an earlier report" in result.stderr
