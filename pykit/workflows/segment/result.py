"""What `segment` returns: its tables, with the ways to show and save them."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from pykit.core.result import Printable
from pykit.report.writers import write_json
from pykit.survey.raking.rake import effective_size
from pykit.workflows.saving import Record, save_run
from pykit.workflows.segment.codebook.spec_file import spec_text
from pykit.workflows.segment.outputs.findings import Finding, findings
from pykit.workflows.segment.outputs.names import in_short, short_questions
from pykit.workflows.segment.outputs.report import file_names, segmentation_page
from pykit.workflows.segment.outputs.tables import Tables, respondents


class Segmentation(Tables, Printable):
    """A survey's segments, with the evidence for them.

    Attributes
    ----------
    labels, rows, weights : (n,) arrays
        For each usable row: its segment from 0 (DBSCAN's noise is -1), its number in the
        input from 1, and its weight.
    segments, scores, portraits, contrasts, variables, cleaning, rejected, margins : DataFrame
        The tables that `save` writes.
    names : dict
        Each segment's name.
    short_form : ShortForm or None
        The few `questions` that best recover the segments, and their `accuracy`.
    comparison : DataFrame or None
        The methods side by side.
    doubts : dict
        Each column that took no part because it can be read two ways, and how to settle it.
    settings, engines, versions, checks : mappings
        Pass `settings` and ``engine=engines`` to `segment` to repeat the run.

    Notes
    -----
    `save` writes these columns and keys:

    - segments.csv: row, id if named, segment, parent if layered, weight if adjusted (after
      resampling, the number of draws), name.
    - sizes.csv: segment, rows, share, stability, silhouette, description, se, low, high, name.
    - scores.csv: k, silhouette, sse, smallest_share, tested (the silhouette of the rows set against
      chance), chance and its range, beats_chance, gap, gap_se; for latent classes, log_likelihood
      and bic. In a layered run it is about the first layer.
    - portraits.csv: segment, variable, role, answer, share, mean, sd, answered, se, low, high (of a
      number's mean, or else of the share), name. portraits_by_k.csv ends at answered.
    - contrasts.csv: segment, variable, answer, measure, value, overall, effect, se, low, high,
      higher_than (the segments that it is clearly above), name.
    - variables.csv: variable, role, use, tier, source, reason, distance_share, association,
      p_value.
    - cleaning.csv: step, variable, rows, detail. rejected.csv: row, reason.
    - short_form.csv: question, accuracy (with the questions up to it), in_form.
    - model.json, version 3: spec (what places, weights or rejects a row), rule (metric, coding,
      centres), splits (the second layer's rules), segments.

    The workbook's sheets are Segments, Intervals and Respondents (up to 100,000). Its letters are t
    tests at the 5% level, with Holm's correction within the row. Bases under 30, and variables that
    made the segments, are not tested.
    """

    def findings(self) -> list[Finding]:
        """What a reader should know about these segments, in plain words."""
        return findings(self)

    def headline(self) -> str:
        title = f"{self.k} segments of {len(self.labels):,} respondents from {self.source}"
        # A doubt holds a line for the spec, which needs the question in full.
        short = short_questions(self.spec.variables.keys() - self.doubts.keys())
        doubts = len(self.doubts)
        texts = [finding.text for finding in self.findings()]
        texts[doubts:] = [in_short(text, short) for text in texts[doubts:]]
        return "\n".join([title, *texts, *self.checks.lines()])

    def to_frame(self) -> pd.DataFrame:
        """A row for each usable respondent: row, segment and name; any id, parent and weight."""
        more = {"parent": self._first.labels} if self.settings["layered"] else {}
        if self._adjustment.weights is not None:
            more["weight"] = self.weights
        return respondents(self._cleaned, self.labels, self.names, **more)

    def summary(self) -> pd.DataFrame:
        table = self.segments.filter(
            ["segment", "name", "rows", "share", "stability", "parent", "description"]
        )
        short = short_questions(self.spec.variables)
        return table.assign(
            description=[in_short(text, short) for text in table["description"]],
            share=table["share"].map("{:.1%}".format),
            stability=table["stability"].map("{:.2f}".format).replace("nan", ""),
        )

    def plot(self, *, ax: Any = None) -> Any:
        """Four panels: silhouette against chance, the elbow, the segments, and what made them."""
        from pykit.workflows.segment.outputs.figures import overview

        return overview(self, ax)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the tables, segments.xlsx, spec.toml, model.json, summary.json and report.html.

        Where the centres are medoids, model.json holds those respondents' real answers.
        """
        from pykit.workflows.segment.outputs.workbook import write_workbook

        people = self.to_frame()
        record = Record(
            command="segment",
            sources=[self.source],
            inputs=self._inputs,
            rows=len(self.labels),
            rejected=Counter(self.rejected["reason"]),
            findings=[finding.text for finding in self.findings()],
            settings=self.settings,
            engines=self._engines,
            checks=self.checks,
            synthetic=self.synthetic,
        )
        every_k = {k: self.portraits_for(k) for k in self.scores["k"]}
        named = ("scores", "portraits", "contrasts", "variables", "cleaning", "rejected")
        tables = {
            **{name: getattr(self, name) for name in (*named, "layers", "comparison")},
            "segments": people,
            "sizes": self.segments,
            "portraits_by_k": pd.concat(every_k, names=["k"]).reset_index(0),
            "margins": self.margins if len(self.margins) else None,
        }
        summary = {
            **{key: getattr(self, key) for key in ("k", "reason", "beats_chance", "doubts")},
            "silhouette": self._first.score["silhouette"],
            "chance_silhouette": self._first.score["chance"],
            "effective_rows": effective_size(self.weights),
            "resampled_rows": self.spec.resample,
            "sampled": self.sampled,
            "segments": self.segments.to_dict("records"),
        }
        files = {
            "segments.xlsx": lambda path: write_workbook(self, people, record.findings, path),
            "model.json": lambda path: write_json(self.model.to_dict(), path),
            "spec.toml": lambda path: path.write_bytes(spec_text(self.spec).encode()),
        }
        if form := self.short_form:
            tables["short_form"] = form.steps
            summary["short_form"] = {"questions": form.questions, "accuracy": form.accuracy}
            files["short_form.json"] = lambda path: write_json(form.model.to_dict(), path)
        page = segmentation_page(self, record, file_names(tables, files))
        return save_run(folder, record, page=page, summary=summary, tables=tables, files=files)
