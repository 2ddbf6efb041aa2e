# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Reads gpu-top/1 dumps, and picks series by name and labels."""

import json

from . import schema


class Dump(dict):
    """One dump. It is still the plain JSON object: dump["context"], dump["duration_seconds"]."""

    @classmethod
    def parse(cls, text):
        schema.check(text.strip())
        return cls(json.loads(text))

    @classmethod
    def parse_lines(cls, text):
        """The dumps of a run with -i."""
        return [cls.parse(line) for line in text.splitlines()]

    def select(self, name, **labels):
        return [series for series in self["series"] if series["name"] == name and all(
            series["labels"].get(key) == str(value) for key, value in labels.items())]

    def one(self, name, **labels):
        found = self.select(name, **labels)
        assert len(found) == 1, f"{name} {labels}: {len(found)} of {self.select(name)}"
        return found[0]

    def total(self, name, **labels):
        """Adds the counters' and gauges' values, or the histograms' sums; 0 if there are none."""
        return sum(series["sum" if series["kind"] == "histogram" else "value"]
                   for series in self.select(name, **labels))

    def count(self, name, **labels):
        return sum(series["count"] for series in self.select(name, **labels))

    def labels(self, name, key, **labels):
        """The values that one label takes."""
        return {series["labels"].get(key) for series in self.select(name, **labels)}

    def anomalies(self):
        """Without the programs that the kernel skipped, which it may do in any live test."""
        return [series for series in self.select("anomalies_total")
                if series["labels"]["anomaly"] != "skipped-by-kernel"]

    def source(self, name):
        found = [source for source in self["sources"] if source["name"] == name]
        assert found, f"no source {name} in {self['sources']}"
        return found[0]
