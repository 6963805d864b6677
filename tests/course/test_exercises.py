from random import Random

import pytest

from pyverify import course, decide, derive
from pyverify.course import exercise_sheets
from pyverify.course.calculations import CALCULATIONS
from pyverify.statements.writing.blocks import Item


@pytest.fixture(scope="module")
def sheet():
    return course.exercises(*(topic.id for topic in course.topics()), seed=1)


def test_each_topic_has_the_three_kinds_and_the_questions_give_nothing_away(sheet):
    count, questions, solutions = len(course.topics()), *(part.text() for part in sheet)
    assert questions.count("Exercise ") == solutions.count("Solution ") == 4 * count
    assert questions.count("This step is left out.") == count
    assert questions.count("True or false?") == 4 * count
    assert solutions.count("This is true.") + solutions.count("This is false.") == 4 * count
    assert count < solutions.count("This is true.") < 3 * count
    assert "This is true" not in questions


def test_both_documents_compile(sheet, pdflatex):
    for document in sheet:
        pdflatex(document.latex())


@pytest.mark.parametrize("claim_id", CALCULATIONS)
def test_a_calculation_has_fresh_numbers_and_shows_only_them(claim_id):
    exercises = [exercise_sheets.calculation(claim_id, Random(seed)) for seed in range(2)]
    assert exercises[0].question != exercises[1].question
    assert all(len(e.question) == 1 < len(e.solution) for e in exercises)


def test_the_step_that_is_left_out_is_the_solution():
    (exercise,) = exercise_sheets.missing_step(["closed-form"], Random(0))
    (solution,) = exercise.solution
    (gap,) = (b for b in exercise.question if isinstance(b, Item) and b.number == solution.number)
    assert solution.formulas == derive("closed-form").steps[int(gap.number) - 1].formulas
    assert gap.formulas[-1].text.endswith("= ?")


def test_the_verdicts_come_from_decide():
    decisions = [decide("H @ H == H"), decide("H >= 0"), decide("inv(X.T @ X) > 0")]
    sentences = [str(block.text) for block in exercise_sheets.true_or_false(decisions).solution]
    verdicts = [sentence for sentence in sentences if sentence.startswith("This is ")]
    assert verdicts == ["This is false.", "This is true.", "This is false."]
    assert sentences[-1] == "There a part of the statement has no value."


def test_the_command_writes_two_files_that_the_seed_fixes(cli, tmp_path):
    out, solutions = tmp_path / "sheet.md", tmp_path / "answers.tex"
    assert cli("exercises", "kernels", "--out", out, "--solutions", solutions).exit_code == 0
    assert solutions.read_text().startswith(r"\documentclass")
    assert out.read_text("utf-8") == course.exercises("kernels").questions.markdown()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rsk"], "did you mean risk"),
        (["gcv"], "use choosing-lambda"),
        (["risk", "--out", "a.tex", "--solutions", "./a.tex"], "the same file"),
        (["risk", "--out", "a.tex", "--solutions", "b.pdf"], "cannot write a PDF"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = cli("exercises", *arguments)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in result.stderr
