"""What a reader of the leaderboard could miss."""

from collections import Counter
from collections.abc import Iterator

from ringpass.evaluation.results import Tree
from ringpass.report.overview import figure, whole_files


def cautions(name: str, result: Tree) -> Iterator[str]:
    level = whole_files(result)
    scopes = result["test"][level]
    for metric, error in (("real_accuracy", "reals fake"), ("fake_accuracy", "fakes real")):
        if (right := scopes["all"][metric]) is not None and right < 0.5:
            yield f"At its threshold, {name} calls {1 - right:.0%} of the {error}."
    aucs = {d: figure(result, ("test", level, "domains", d), "auc") for d in scopes["domains"]}
    if backwards := [
        d for d, auc in aucs.items() if auc and auc.interval and auc.interval[1] < 0.5
    ]:
        yield f"{name} is worse than chance on {', '.join(backwards)}."
    if leaked := result["test_set"]["leaked"]:
        total = scopes["all"]["reals"] + scopes["all"]["fakes"]
        yield f"Training or validation files leak {leaked} of the {total} that {name} is tested on."
    if unscored := count_unscored(result):
        yield f"{name} has no score for some files: {unscored}."


def count_unscored(result: Tree) -> str:
    counts = Counter((file["label"], file["status"]) for file in result["skipped"])
    return ", ".join(f"{n} {label} ({status})" for (label, status), n in sorted(counts.items()))
