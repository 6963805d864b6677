import re

import pytest

from pyverify import InputError, course
from pyverify.claims.glossary import glossary, symbols_in
from pyverify.statements.catalogue import claim_texts


@pytest.fixture(scope="module")
def whole_course():
    return course.handout(*(topic.id for topic in course.topics()))


def test_the_topics_hold_every_claim_in_order():
    assert [claim for topic in course.topics() for claim in topic.claims] == list(claim_texts())


def test_each_symbol_is_defined_from_those_above_it():
    topics = [topic.id for topic in course.topics()]
    for k, entry in enumerate(glossary()):
        assert set(entry.topics) <= set(topics)
        used = symbols_in(entry.meaning.formulas, entry.topics)
        assert [str(symbol.symbol) for symbol in used if symbol in glossary()[k + 1 :]] == []


def test_the_notation_comes_first_and_has_only_what_is_used():
    text = course.handout("hat-matrix", "closed-form").text()
    marks = ["Notation", "X: the design", "H: the hat matrix", "(hat-matrix)", "(closed-form)"]
    assert sorted(marks, key=text.index) == marks
    assert "elastic net" not in text


def test_a_reference_is_a_link_if_the_handout_has_that_lesson_and_else_a_title():
    handout = course.handout("gram-posdef", "closed-form")
    title = "The ridge matrix always has an inverse"
    assert f"see [{title}](#gram-posdef)" in handout.markdown()
    assert '<a id="gram-posdef">' in handout.markdown()
    assert "see “One predictor”" in handout.markdown()
    assert rf"see Section~\ref{{pv:gram-posdef}}, ``{title}''" in handout.latex()
    assert r"\hyperlink{pv:gram-posdef}" in handout.beamer()


def test_pitfalls_are_labelled(whole_course):
    sections = dict(re.findall(r'<a id="(.*?)">(.*?)(?=<a id|\Z)', whole_course.markdown(), re.S))
    for claim in claim_texts():
        assert ("**False.**" in sections[claim.id]) == claim.is_pitfall
        assert ("**True.**" in sections[claim.id]) == claim.is_pitfall


def test_a_claim_with_no_theorem_says_so(monkeypatch):
    assert "not proved in Lean" not in course.handout("closed-form").markdown()
    monkeypatch.setattr("pyverify.course.handouts.theorems_by_claim", dict)
    assert "not proved in Lean" in course.handout("closed-form").markdown()


@pytest.mark.parametrize("form", ["latex", "beamer"])
def test_the_whole_course_compiles(whole_course, pdflatex, form):
    pdflatex(getattr(whole_course, form)())


def test_two_fragments_go_into_one_document(pdflatex, tmp_path):
    (tmp_path / "a.tex").write_text(course.handout("gram-posdef", "closed-form").fragment())
    (tmp_path / "b.tex").write_text(course.handout("bayes").fragment())
    pdflatex(
        r"\documentclass{article}\usepackage{amsmath,graphicx}\emergencystretch=3em"
        r"\begin{document}\section{Mine}\input{a}\input{b}\end{document}"
    )


def test_numbers_go_to_the_examples_that_they_suit(cli):
    result = cli("derive", "estimator", "--X", "1,0; 1,1; 1,2", "--y", "1,2,2", "--lam", "1/2")
    assert result.exit_code == 0
    assert result.stdout.count("Worked example") == 4
    assert "one-predictor: X must be a single column" in result.stderr


@pytest.mark.parametrize(
    ("names", "numbers", "message"),
    [
        ([], {}, "at least one"),
        (["shrinkge"], {}, "did you mean shrinkage"),
        (["closed-form", "gcv"], {"X": "1,2", "y": "1"}, "y needs 2 entries"),
        (["closed-form", "gcv"], {"X": "1,2", "y": "1,2", "tau": 2}, "can use tau"),
    ],
)
def test_bad_input_is_named(names, numbers, message):
    with pytest.raises(InputError, match=message):
        course.handout(*names, **numbers)


def test_a_topic_is_named_by_its_id_or_its_title(cli):
    assert "choosing-lambda" in cli("derive", "--list-topics").stdout
    assert cli("derive", "The Bayesian view").stdout == cli("derive", "bayes", "posterior").stdout
