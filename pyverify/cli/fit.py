from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyverify.cli.data_options import DataOptions, data_options
from pyverify.cli.fit_options import FitOptions, fit_options
from pyverify.cli.printing import json_option, print_json
from pyverify.errors import InputError

if TYPE_CHECKING:
    from pyverify.files import Dataset
    from pyverify.lab.study import Study


@click.command("fit")
@data_options
@fit_options
@json_option
def command(options: DataOptions, as_json: bool, **given: Any) -> None:
    """Fit ridge regression, the lasso or the elastic net to a file, and certify the result.

    FILE is delimited text, Parquet, a workbook or .npy.
    """
    from pyverify.cli.fit_report import Report
    from pyverify.lab.ridge import RidgeEstimate
    from pyverify.lab.study import Study
    from pyverify.output import refuse_overwriting

    asked = FitOptions(**given)
    plan, split = asked.plan(options), asked.split
    other_inputs = [path for path in (asked.test, asked.predict) if path]
    inputs = [options.file, *other_inputs]
    if asked.save_predictions:
        refuse_overwriting(asked.save_predictions, inputs)
        if options.save and options.save.resolve() == asked.save_predictions.resolve():
            raise InputError("--save and --save-predictions name the same file")

    with options.dataset(*other_inputs, split=split[0] if split else None) as whole:
        notes = list(whole.notes)

        def read_alike(path: Path, *, with_target: bool) -> "Dataset":
            column = options.target if with_target else whole.features[0].column
            other = whole.alike(options.table(path, column), with_target=with_target)
            notes.extend(f"{path}: {note}" for note in other.notes if note not in whole.notes)
            return other

        data, test = _hold_out(whole, asked)
        test = read_alike(asked.test, with_target=True) if asked.test else test
        new = read_alike(asked.predict, with_target=False) if asked.predict else None
        weighted = data.weights is not None
        study = Study(
            data, test, plan, weighted=weighted, prescale=asked.prescale, level=asked.intervals
        )
        report = Report(study, data, asked.model, new)
        notes += report.notes()
        if asked.figures:
            _save_figures(asked.figures, study, inputs)
            notes.append(f"Wrote the figures to {asked.figures}.")
        if asked.save_predictions:
            report.save_predictions(asked.save_predictions)
            notes.append(f"Wrote the predictions to {asked.save_predictions}.")
        if isinstance(study.estimate, RidgeEstimate):
            certificate, rescaled = study.estimate.certificate, study.scaling is not None
            notes += options.keep_certificate(certificate, data, rescaled=rescaled)

    if as_json:
        print_json(report.fields() | {"notes": notes})
    else:
        report.print(notes, with_predictions=not asked.save_predictions)
    click.get_current_context().exit(report.accuracy.status)


def _hold_out(data: "Dataset", asked: FitOptions) -> tuple["Dataset", "Dataset | None"]:
    from pyverify.lab.views import random_part

    if asked.split:
        held_out = data.rows_with(asked.split[1])
        if held_out.all() or not held_out.any():
            raise InputError(f"--test-rows {asked.test_rows} leaves no rows on one side")
    elif asked.test_fraction:
        held_out = random_part(data.n_rows, asked.test_fraction, asked.shuffle_seed)
    else:
        return data, None
    return data.subset(~held_out), data.subset(held_out)


def _save_figures(folder: Path, study: "Study", inputs: list[Path]) -> None:
    from pyverify import figures
    from pyverify.output import refuse_overwriting, replacing

    path, choice = study.curves()
    lam = study.estimate.lam
    trace, curve = figures.new_axes(), figures.new_axes()
    figures.ridge_trace(path, mark=lam if lam / 1e3 <= path.lams.max() else None, ax=trace)
    if study.is_standardized:
        trace.set_ylabel("standardised coefficient")
    figures.cross_validation(choice, ax=curve)
    trace_name = "lasso-path.png" if study.plan.l1_ratio else "ridge-trace.png"
    for name, axes in ((trace_name, trace), ("cross-validation.png", curve)):
        refuse_overwriting(folder / name, inputs)
        with replacing(folder / name) as scratch:
            axes.figure.savefig(scratch, dpi=150)  # type: ignore[union-attr]
