import shutil
import subprocess

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from pyverify import InputError
from pyverify.files import model_matrix

RNG = np.random.default_rng(0)
PLAYERS = pd.DataFrame(
    {
        "At Bat": RNG.normal(400, 90, 40).round(),
        "League": RNG.choice(["A", "N"], 40),
        "NewLeague": RNG.choice(["A", "N", "far east"], 40),
        "cyl": RNG.choice([-1, 1, 10], 40),
        "star": RNG.random(40) < 0.5,
        "signed": pd.to_datetime(RNG.integers(18_000, 19_000, 40), unit="D"),
        "y": RNG.normal(size=40),
    }
)
FACTORS = ["League", "NewLeague", "cyl"]


@pytest.fixture
def certify(cli, tmp_path):
    PLAYERS.to_csv(tmp_path / "d.csv", index=False)

    def certify(lam, *options):
        files = tmp_path / "d.csv", "--coef", tmp_path / "coef.csv"
        return cli("certify", *files, "--target", "y", "--lam", lam, "--digits", 6, *options)

    return certify


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_what_r_writes(certify, tmp_path):
    script = """
        d <- read.csv('d.csv'); d$signed <- as.Date(d$signed); d$star <- d$star == 'True'
        write.table(d, 'table.txt')
        f <- y ~ At.Bat + League + relevel(factor(NewLeague), ref = 'N') +
            factor(cyl) + star + signed
        write.csv(coef(lm(f, d)), 'lm.csv')
        write.table(coef(summary(lm(f, d))), 'summary.txt')
        write.csv2(coef(MASS::lm.ridge(y ~ ., d, lambda = 3)), 'ridge.csv')
        library(glmnet)
        fit <- glmnet(model.matrix(f, d)[, -1], d$y, alpha = 0, lambda = 3, thresh = 1e-22)
        capture.output(print(coef(fit), digits = 15), file = 'glmnet.txt')
    """
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    shutil.copy(tmp_path / "table.txt", tmp_path / "d.csv")
    for name, options in {
        "lm.csv": [0],
        "summary.txt": [0],
        "ridge.csv": [3, "--convention", "lm.ridge"],
        "glmnet.txt": [3, "--convention", "glmnet", "--standardize"],
    }.items():
        shutil.copy(tmp_path / name, tmp_path / "coef.csv")
        result = certify(*options)
        assert result.exit_code == 0, f"{name}: {result.output}"


def test_a_formula_in_statsmodels(certify, tmp_path):
    formula = "y ~ Q('At Bat') + League + NewLeague + C(cyl, Treatment(reference=10)) + star"
    smf.ols(formula, PLAYERS).fit().params.to_csv(tmp_path / "coef.csv")
    result = certify(0, "--ignore", "signed")
    assert result.exit_code == 0, result.output
    assert "'cyl' is a factor whose reference level is '10'" in result.stdout


@pytest.mark.parametrize("drop", [None, "first", "if_binary"])
def test_a_pipeline_in_scikit_learn(certify, tmp_path, drop):
    X = PLAYERS.drop(columns=["y", "signed"]).astype({"cyl": float})
    coder = make_column_transformer((OneHotEncoder(drop=drop), FACTORS), remainder="passthrough")
    model = make_pipeline(coder, Ridge(alpha=2)).fit(X, PLAYERS.y)
    labels = list(coder.get_feature_names_out())
    coef = pd.Series([*model[-1].coef_, model[-1].intercept_], [*labels, "intercept"])
    coef.to_csv(tmp_path / "coef.csv")
    assert certify(2, "--ignore", "signed").exit_code == 0
    assert certify(20, "--ignore", "signed").exit_code == 1
    assert model_matrix(X, labels).X.tolist() == coder.transform(X).astype(float).tolist()


@pytest.mark.parametrize("convert", [lambda frame: frame, pa.table, pd.DataFrame.convert_dtypes])
def test_a_frame_with_categories_and_dates(convert):
    frame = PLAYERS.drop(columns="y").astype({"cyl": "category"}).replace({"League": {"N": "NA"}})
    days = frame.assign(signed=(frame.signed - pd.Timestamp(0)).dt.days)
    full = pd.get_dummies(days, prefix_sep="=")
    found = model_matrix(convert(frame))
    assert found.X.tolist() == full[list(found.names)].astype(float).to_numpy().tolist()
    assert set(found.names) == set(full)

    coded = pd.get_dummies(days, drop_first=True).iloc[:, ::-1]
    found = model_matrix(convert(frame), ["const", *coded])
    assert found.X.tolist() == coded.astype(float).to_numpy().tolist()
    assert (found.intercept_at, found.references) == (
        0,
        {"League": "A", "NewLeague": "A", "cyl": "-1"},
    )


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["LeagueX"], "no level of 'League', which has 'A', 'N'"),
        (["NewLeagueN"], "only one level can be the reference"),
        (["LeagueN", "League[T.N]"], "given twice"),
        (["NewLeague.L", "NewLeague.Q"], "is a contrast"),
        (["C(League, Sum)[S.A]"], "is a contrast"),
        (["cyl", "cyl:star"], "is computed"),
        (["cyl", "I(cyl^2)"], "is computed"),
        (["cyl", "log(star)"], "is computed"),
        (["cyl^1", "cyl^10"], "is computed"),
        (["cyl", "cyl10"], "none of the features"),
    ],
)
def test_a_name_that_is_not_understood_is_refused(labels, message):
    with pytest.raises(InputError, match=message):
        model_matrix(PLAYERS, labels)
