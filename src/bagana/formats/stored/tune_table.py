"""A whole tune as plain data: a template's table, with what a template lacks."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from bagana.core.tunes.to_template import as_template, as_tune
from bagana.core.tunes.tune import Tune
from bagana.formats.stored.playing_tables import (
    arrangement_from_table,
    arrangement_to_table,
    tuning_from_table,
    tuning_to_table,
)
from bagana.formats.stored.template_file import template_from_table, template_to_table


def tune_to_table(tune: Tune) -> dict[str, Any]:
    """All of a tune but the place that it was read from."""
    voices = {"arrangement": arrangement_to_table(tune.arrangement)} if tune.arrangement else {}
    return {
        "template": template_to_table(as_template(tune)),
        "tempo": tune.tempo,
        "tuning": tune.tuning and tuning_to_table(tune.tuning),
        "remarks": tune.remarks,
        "left_out": tune.left_out,
        **voices,
    }


def tune_from_table(table: Mapping[str, Any]) -> Tune:
    """The inverse of `tune_to_table`."""
    tune, voices = as_tune(template_from_table(table["template"])), table.get("arrangement")
    return evolve(
        tune,
        tempo=table["tempo"],
        tuning=table["tuning"] and tuning_from_table(table["tuning"]),
        remarks=tuple(table["remarks"]),
        left_out=tuple(table["left_out"]),
        arrangement=voices and arrangement_from_table(voices, tune.rhythm),
    )
