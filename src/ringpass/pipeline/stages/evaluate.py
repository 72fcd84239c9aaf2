"""From model bundles to test scores, and from those to metrics and plots."""

from math import ceil
from pathlib import Path

import pandas as pd
from safetensors.numpy import save

from ringpass.common.errors import RingpassError
from ringpass.common.files import read_json, write_json
from ringpass.common.progress import name_some, say
from ringpass.common.settings import Part, pick
from ringpass.datasets.cache import Cache
from ringpass.datasets.crops import OK
from ringpass.datasets.domains import without_made_fakes
from ringpass.datasets.families import FINGERPRINTS
from ringpass.datasets.labels import UNUSED, is_synthetic, real_of
from ringpass.datasets.tables import read_table, write_table
from ringpass.evaluation.familiar import in_families_of, look_like
from ringpass.evaluation.protocol import Tester, sample_crops, with_unmatched
from ringpass.evaluation.results import (
    RESULTS_FORMAT,
    resampled_figures,
    robustness_curves,
    summarize,
)
from ringpass.evaluation.settings import MATCHED, ORIGINAL, EvaluationSettings, TestSettings
from ringpass.evaluation.views import Views, compression_views, embedding_views, mean_spectra
from ringpass.faces.croppers import pack_crops
from ringpass.models.bundle import load_bundle
from ringpass.models.card import Card, find_bundles
from ringpass.models.hardware import pick_device
from ringpass.pipeline.job import Job
from ringpass.pipeline.tracking import Tracker
from ringpass.report.figures import draw_figures, draw_robustness, draw_spectra
from ringpass.report.mistakes import worst_mistakes


class Evaluation:
    def __init__(self, job: Job) -> None:
        self.job, study = job, job.study
        self.test = pick(TestSettings, job.settings)
        self.extras = pick(EvaluationSettings, job.settings)
        model, data, audit = job.stage.inputs
        self.bundles = find_bundles(study.output(model))
        self.cache = Cache(study.output(data))
        # Spectra are made of nothing else, so the key that holds them holds their pixels too.
        self.pixels = Cache(study.output(study.nearest(data, "synthesize", "images", "faces")))
        self.indexes = [study.nearest(stage, "index") for stage in (model, data)]
        self.dataset = study.graph[audit].item
        self.match = read_json(study.output(audit) / "audit.json")["match"]

    def run(self) -> None:
        cards, out = list(self.bundles.values()), self.job.out
        shown = [card for card in cards if card.training["seed"] == cards[0].training["seed"]]
        tables: list[pd.DataFrame] = []
        curves: list[pd.DataFrame] = []
        for bundle, card in self.bundles.items():
            tester = Tester(*load_bundle(bundle, pick_device(card.training["device"])))
            files = self.files_to_test(bundle, card)
            tested = files[files["tested"] & (files["status"] == OK)]
            if tested.empty:
                splits = " or ".join(self.test.splits)
                raise RingpassError(f"no {splits} file both gave a crop and is new to the model")
            rows = _rows_of(self.pixels, tested)
            if not tables:
                self.write_views(tester, rows, bundle)
            tables.append(tester.score(self.cache, _rows_of(self.cache, tested)))
            tables += tester.score_changed(self.pixels, rows, self.test.changes)
            tables += self.score_matched(tester, tested, len(shown))
            if self.extras.robustness and card in shown:
                sample = sample_crops(rows, self.extras.robustness_crops // len(shown))
                curves += tester.score_robustness(self.pixels, sample, self.extras.robustness)

        scores = with_unmatched(pd.concat(tables, ignore_index=True))
        result = summarize(scores, cards, files[files["status"] != OK])
        result["test_set"] |= {"dataset": self.dataset, "crop": self.cache.info.crop.model_dump()}
        if curves:
            changed = pd.concat(curves)
            write_table(changed, out / "robustness.parquet")
            result["robustness"] = robustness_curves(changed)
            draw_robustness(result["robustness"], out)
        write_table(scores, out / "scores.parquet")
        write_table(resampled_figures(scores), out / "resamples.parquet")
        write_json(out / "metrics.json", result)
        self.illustrate(scores, shown)
        Tracker(self.job.study).mirror(self.job.stage, out)
        for level, figures in result["test"].items():
            if (auc := figures["all"]["auc"]) is not None:
                say(f"test AUC by {level}: {auc:.3f}")

    def files_to_test(self, bundle: Path, card: Card) -> pd.DataFrame:
        """The cache's files, with the columns `tested` and `seen`.

        An experiment's own test split is kept whole, so that its figures compare with published
        ones. A further test leaves out the very files that the model saw.
        """
        files, own = self.cache.files, read_table(bundle / "splits.parquet")
        split, learned = files["split"], own["content"][own["split"].isin(["train", "val"])]
        if self.job.settings["own_data"]:
            given, split = split, files["path"].map(real_of).map(own.set_index("path")["split"])
            if card.provenance["folds"] == 1:  # folds set the given splits aside
                split = split.where(split != UNUSED, given)
        asked, seen = split.isin(self.test.splits), in_families_of(files, learned)
        held_out = ~files["domain"].isin(files["domain"][split != "test"])
        asked &= held_out | files.index.isin(without_made_fakes(files[asked]).index)
        if len(set(self.indexes)) > 1 and self.job.settings["near_copies"]:
            paths = (self.job.study.output(i) / f"{FINGERPRINTS}.parquet" for i in self.indexes)
            seen |= look_like(files, learned, pd.concat(map(read_table, paths)))
        copies = files["content"].isin(learned) & (self.job.stage.kind == "test")
        files = files.assign(tested=asked & ~copies, seen=seen)
        files.loc[copies, ["status", "reason"]] = "seen", "the model was trained or validated on it"
        if leaked := list(files["path"][files["tested"] & seen]):
            say(f"test files that training or validation leaks: {name_some(leaked)}; see `unseen`")
        return files[asked] if self.job.stage.kind == "test" else files

    def score_matched(self, tester: Tester, tested: pd.DataFrame, folds: int) -> list[pd.DataFrame]:
        """Where the audit found a shortcut, crop the files again as `match` would."""
        crop, on_disk = self.cache.info.crop, tested[~tested["path"].map(is_synthetic)]
        if not self.match or crop.options["match"] or on_disk.empty:
            return []
        say("the audit found a shortcut, so the test files are also scored matched")
        cache = pack_crops(
            self.job.work / f"matched-{tester.card.provenance['fold']}",
            on_disk.sort_values(["content", "path"]).head(ceil(self.extras.matched_files / folds)),
            self.job.study.source_folder(self.dataset),
            Part(name=crop.name, **crop.options | {"match": self.match}),
            self.job.recipe,
            self.job.threads,
        )
        return [tester.score(cache, cache.rows, MATCHED)] if len(cache.rows) else []

    def write_views(self, tester: Tester, rows: pd.DataFrame, bundle: Path) -> None:
        detector, views = tester.detector, Views()
        if self.job.settings["embeddings"]:
            views |= embedding_views(detector, self.pixels, rows)
        if detector.compression and self.job.stage.kind == "evaluate":
            trained_on = self.pixels.rows_by_split(read_table(bundle / "splits.parquet"))["train"]
            views |= compression_views(detector.compression, self.pixels, trained_on)
        if views:
            metadata = {"format": str(RESULTS_FORMAT)}
            (self.job.out / "views.safetensors").write_bytes(save(views, metadata))

    def illustrate(self, scores: pd.DataFrame, cards: list[Card]) -> None:
        """The models of the first seed."""
        first = scores["seed"] == cards[0].training["seed"]
        scores, out = scores[first & (scores["change"] == ORIGINAL)], self.job.out
        draw_figures(scores, cards, out)
        draw_spectra(mean_spectra(self.pixels, _rows_of(self.pixels, scores)), out)
        mistakes = worst_mistakes(scores, self.pixels)
        write_json(out / "mistakes.json", {"format": RESULTS_FORMAT, "files": mistakes})


def _rows_of(cache: Cache, files: pd.DataFrame) -> pd.DataFrame:
    return cache.rows.merge(files.drop_duplicates("path")[["path", "seen"]])


def run(job: Job) -> None:
    Evaluation(job).run()
