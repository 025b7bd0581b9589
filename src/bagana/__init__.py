"""Learn a musical style from a few tunes, and compose new ones with real form."""

from bagana.api.compare import compare
from bagana.api.compose import briefs, generate, load_style, sample, score, solve
from bagana.api.convert import TimedNote, timed_notes, to_abc, to_midi, to_music21, to_musicxml
from bagana.api.files import read, read_words, write
from bagana.api.inspect import Inspection, inspect
from bagana.api.listen import listen, pool_answers
from bagana.api.predict import predict
from bagana.api.train import train
from bagana.core.errors import (
    BaganaError,
    ConsistencyError,
    InfeasibleError,
    InputError,
    LimitError,
    OutputError,
)
from bagana.core.form.form import Form
from bagana.core.music.instrument import Instrument
from bagana.core.music.pitch import Degree, Key, Pitch
from bagana.core.music.symbols import Symbol
from bagana.core.problem.custom import Metric, Note, PieceMetric, Rule
from bagana.core.song.poem import Poem
from bagana.core.tunes.arrangement import Arrangement
from bagana.core.tunes.template import Template
from bagana.core.tunes.tune import Notice, Reading, Tune
from bagana.core.version import VERSION
from bagana.editor.launch import Editor, edit
from bagana.formats.music_data import MusicData
from bagana.listening.intervals import Estimate
from bagana.listening.pairs import ListeningTest
from bagana.listening.pooling import PooledAnswers
from bagana.models.style import Style
from bagana.models.training import Training
from bagana.pieces.metrics import Metrics
from bagana.pieces.piece import Piece
from bagana.prediction.results import PredictedTune, Predictions
from bagana.requests.options import BriefOptions, GenerateOptions
from bagana.runs.results import Result, Solution
from bagana.runtime.progress import Progress
from bagana.search.settings import Settings
from bagana.study.comparison import Comparison

__version__ = VERSION
__all__ = [
    "Arrangement",
    "BaganaError",
    "BriefOptions",
    "Comparison",
    "ConsistencyError",
    "Degree",
    "Editor",
    "Estimate",
    "Form",
    "GenerateOptions",
    "InfeasibleError",
    "InputError",
    "Inspection",
    "Instrument",
    "Key",
    "LimitError",
    "ListeningTest",
    "Metric",
    "Metrics",
    "MusicData",
    "Note",
    "Notice",
    "OutputError",
    "Piece",
    "PieceMetric",
    "Pitch",
    "Poem",
    "PooledAnswers",
    "PredictedTune",
    "Predictions",
    "Progress",
    "Reading",
    "Result",
    "Rule",
    "Settings",
    "Solution",
    "Style",
    "Symbol",
    "Template",
    "TimedNote",
    "Training",
    "Tune",
    "briefs",
    "compare",
    "edit",
    "generate",
    "inspect",
    "listen",
    "load_style",
    "pool_answers",
    "predict",
    "read",
    "read_words",
    "sample",
    "score",
    "solve",
    "timed_notes",
    "to_abc",
    "to_midi",
    "to_music21",
    "to_musicxml",
    "train",
    "write",
]
