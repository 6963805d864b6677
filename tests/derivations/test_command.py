import pytest

from pyverify.derivations import DERIVATIONS, derive


@pytest.mark.parametrize(
    ("form", "suffix"), [("text", "txt"), ("latex", "tex"), ("markdown", "md"), ("ipynb", "ipynb")]
)
def test_each_format_is_printed_or_written(cli, tmp_path, form, suffix):
    expected = getattr(derive("push-through"), form)()
    assert cli("derive", "push-through", "--format", form).stdout == expected
    out = tmp_path / f"handout.{suffix}"
    assert cli("derive", "push-through", "--out", out).exit_code == 0
    assert out.read_text(encoding="utf-8") == expected


@pytest.mark.parametrize("name", ["x.pdf", "x.PDF", "x.docx", "x.html"])
def test_a_suffix_that_promises_another_format_is_refused(cli, tmp_path, name):
    result = cli("derive", "push-through", "--out", tmp_path / name)
    assert result.exit_code == 2
    assert ".tex" in result.stderr
    assert not list(tmp_path.iterdir())


def test_numbers_add_a_worked_example(cli):
    result = cli("derive", "closed-form", "--X", "1,0; 1,1; 1,2", "--y", "1,2,2", "--lam", "1/2")
    assert result.exit_code == 0
    assert "β̂ = A⁻¹Xᵀy = (38/41, 24/41)ᵀ" in result.stdout


def test_the_list_names_every_derivation(cli):
    lines = cli("derive", "--list").stdout.splitlines()
    assert [line.split()[0] for line in lines] == list(DERIVATIONS)


@pytest.mark.parametrize("arguments", [(), ("nonsense",), ("gcv", "--X", "1,x", "--y", "1,2")])
def test_bad_input_exits_2(cli, arguments):
    result = cli("derive", *arguments)
    assert result.exit_code == 2
    assert "Error" in result.stderr
