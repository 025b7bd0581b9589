"""`bagana listen --answers`, on answers that are made up or simulated. Nobody listened."""

import json
from pathlib import Path

import pytest
from scipy import stats

import bagana
from verification.quality.listening_coverage import coverage


@pytest.fixture(autouse=True)
def key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_key("test.key.json", "t")


def write_key(name, test):
    """The real tune is on side a in the even pairs."""
    pairs = [{"pair": str(n), "real": "ab"[n % 2]} for n in range(10)]
    document = {"format": "bagana-listening-key", "version": 1, "test": test, "pairs": pairs}
    Path(name).write_text(json.dumps(document))


def answers(name, marks, likings=None, encoding="utf-8", **changes):
    """A mark for each pair: + if right, - if wrong, k if known. The new tune is always given 2."""
    rows = [
        {
            "pair": str(n),
            "real": "ab"[(n + (mark == "-")) % 2],
            "liking": {"ab"[n % 2]: likings[n] if likings else 4, "ba"[n % 2]: 2},
        }
        for n, mark in enumerate(marks)
        if mark != "k"
    ]
    known = [str(n) for n, mark in enumerate(marks) if mark == "k"]
    heading = {
        "format": "bagana-answers",
        "version": 1,
        "test": "t",
        "listener": name,
        "saved": "1",
    }
    text = json.dumps(heading | {"answers": rows, "known": known} | changes, indent=2)
    Path(name).write_text(text, encoding=encoding)
    return name


def test_answers_are_marked_by_the_key_and_known_tunes_left_out(run):
    files = answers("1.json", "++-k"), answers("2.json", "+-", [5, 1], encoding="utf-16")
    files += (answers("3.json", "k", encoding="utf-8-sig"),)
    result = json.loads(run("listen", "--answers", *files, "--json")[1])
    counts = [result[name] for name in ("listeners", "pairs", "answers", "known", "unanswered")]
    assert counts == [2, 3, 5, 2, 23]
    names = "told_apart", "real_liking", "new_liking", "liking_gap"
    assert [result[name]["value"] for name in names] == pytest.approx([0.6, 3.6, 2, 1.6])
    printed = run("listen", "--answers", ".")[1]
    assert "5 answers from 2 listeners, on 3 pairs" in printed and "could be guessing" in printed
    assert "--seed is for making a test" in run("listen", "--answers", ".", "--seed", "1")[2]


def test_one_listener_has_agresti_and_coulls_interval_with_students_t():
    result = bagana.pool_answers(answers("1.json", "+++++++---"))
    # The unbiased variance of a share of ten is that of nine tosses.
    t = stats.t.ppf(0.975, 9)
    low, high = ((right + t**2 / 2) / (9 + t**2) for right in (6.3 - 0.5, 6.3 + 0.5))
    ends = [p + side * t * (p * (1 - p) / (9 + t**2)) ** 0.5 for p, side in ((low, -1), (high, 1))]
    assert [result.told_apart.low, result.told_apart.high] == pytest.approx(ends, abs=1e-5)
    assert "say nothing of other people" in result.notices[0].why
    lone = bagana.pool_answers(answers("1.json", "+"))
    assert lone.told_apart == bagana.Estimate(1, None, None)


def test_many_listeners_who_agree_do_not_stand_in_for_more_tunes():
    one = bagana.pool_answers(answers("0.json", "+++++++---")).told_apart
    many = bagana.pool_answers(answers(f"{n}.json", "+++++++---") for n in range(40)).told_apart
    assert (many.low, many.high) == pytest.approx((one.low, one.high))
    sure = bagana.pool_answers(answers(f"{n}.json", "+" * 10) for n in range(40))
    assert 0.5 < sure.told_apart.low < 0.9 and "more often than guessing" in sure.verdict


@pytest.mark.parametrize("spreads", [(1, 0.3), (0.3, 1)])
def test_on_simulated_answers_the_intervals_hold_the_truth(spreads):
    assert all(0.92 <= share <= 0.99 for share in coverage((20, 20), spreads, 0.7, tests=300))


def test_a_listener_counts_once_with_their_last_answers():
    early = answers("early.json", "-", listener="same")
    late = answers("late.json", "++", listener="same", saved="2")
    result = bagana.pool_answers(early, late, late)
    assert (result.listeners, result.answers, result.told_apart.value) == (1, 2, 1)
    assert ["counted, from late.json" in each.why for each in result.skipped] == [True] * 2


def test_files_that_cannot_count_are_named():
    Path("cut.json").write_text(Path(answers("good.json", "++")).read_text()[:120])
    Path("test.html").write_text("<!doctype html>")
    bad = {
        "cut.json": "cut short",
        "test.html": "This is a page",
        answers("other.json", "+", test="u"): "another test",
        answers("six.json", "+", [6]): "a liking from 1 to 5",
        answers("newer.json", "+", version=2): "Upgrade bagana",
        answers("twice.json", "+", known=["0"]): "is there 2 times",
        answers("eleven.json", "+" * 11): "a pair that the test does not have",
    }
    result = bagana.pool_answers("good.json", list(bad))
    assert result.answers == 2 and {each.where for each in result.skipped} == bad.keys()
    assert [each for each in result.skipped if bad[each.where] not in each.why] == []
    with pytest.raises(bagana.InputError, match=r"(?s)no answers to pool.*cut short"):
        bagana.pool_answers("cut.json")
    with pytest.raises(bagana.LimitError, match="5,000"):
        bagana.pool_answers(["good.json"] * 5001)


def test_the_key_is_found_by_the_tests_id():
    Path("in").mkdir()
    ours, theirs = answers("in/1.json", "+"), answers("in/2.json", "++", test="u")
    with pytest.raises(bagana.InputError, match=r"The key to in.2\.json is not beside it"):
        bagana.pool_answers(theirs)
    write_key("in/old.key.json", "u")
    assert (bagana.pool_answers(ours).test, bagana.pool_answers(theirs).test) == ("t", "u")
    with pytest.raises(bagana.InputError, match="2 different tests"):
        bagana.pool_answers(ours, theirs)
    assert bagana.pool_answers(ours, theirs, "test.key.json").test == "t"
