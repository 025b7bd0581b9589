"""The composer's adjustable numbers, as one value. Costs are in bits."""

from attrs import evolve, frozen


@frozen(kw_only=True)
class ComposerParameters:
    """Pass a changed copy to `generate` as `composer`, to measure what one of them does."""

    # The plan of a tune.
    plans_for_opening: int = 12
    restatement_draws: int = 6
    rhythm_draws: int = 4
    varied_bars: int = 2  # A part with a prime, as in ABA', varies this many of its last bars.
    redo_changes_one_in: int = 3  # At least one in this many notes of a redone bar differs.

    # The particle filter.
    sharpness: float = 1.15  # The model's probabilities are raised to this power.
    tail: float = 0.02  # Notes with under this share of the best probability are a last resort...
    tail_below: float = 0.1  # ...for when the constraints leave under this share of the rest.
    chord_lean: float = 0.6  # How much more a beat keeps to a chord that has no melody of its own.
    resample_below: float = 0.5  # Resample when the effective share of particles is under this.
    joining_notes: int = 3  # This many pinned notes after a drawn one count toward its weight.
    scored_particles: int = 8  # Only this many finished particles are scored in full.

    # The constraints. Their costs are finite, so that a draw with no way out still ends.
    hard_bits: float = 120.0
    fault_bits: float = 30.0  # For the first level of faults; level n costs 1/n of this.
    bound_bits: float = 60.0  # For a note outside its bounds on surprise.
    metric_bits: float = 8.0  # For one unit of a user's metric, at each note.

    # The sketch and the critic.
    sketch_bits: float = 8.0  # For a note outside its compass or scale, or for another final.
    unmet_bits: float = 2.0  # For each step of its compass, or degree, that a finished draw lacks.
    critic_pull: float = 0.5  # How firmly the search holds to a typical score, beside the model.
    critic_lean: float = 1.0  # The power to which the critic's odds are raised.


DEFAULT_PARAMETERS = ComposerParameters()
# The model's own probabilities, as `sample` draws from them.
UNBIASED = evolve(
    DEFAULT_PARAMETERS,
    sharpness=1.0,
    tail=0.0,
    chord_lean=0.0,
    sketch_bits=0.0,
    unmet_bits=0.0,
    critic_pull=0.0,
    critic_lean=0.0,
)
