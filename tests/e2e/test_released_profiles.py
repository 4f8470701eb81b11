"""Profiles that version 0.1.0 wrote give the totals and gains that it reported, which NAME.json holds."""

import json
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")


def figures_of(report):
    time = report["time"]
    figures = {name: value for name, value in time.items() if isinstance(value, int | float)}
    figures |= {f"waits {kind}": share["amount"] for kind, share in time["waits"]["kinds"].items()}
    figures |= {f"cpu {cost['function']}": cost["total"]["amount"] for cost in time["cpu"]["by_total"]}
    for point in report["points"]:
        figures |= {f"{point['name']} {name}": point.get(name) for name in ("visits", "rate_per_s", "mean_latency_s")}
        for target in point["targets"] + point["functions"] + point["classes"]:
            figures[f"{point['name']} {target['target']}"] = target["verdict"]
            for curve in ("curve", "p50", "p99"):
                for measured in target.get(curve, []):
                    place = f"{point['name']} {target['target']} {curve} {measured['speedup']}"
                    figures |= {f"{place} {name}": measured[name] for name in ("gain", "low", "high")}
    return figures


@pytest.mark.parametrize("name", ["run", "latency", "record"])
def test_the_figures_stay(causal, name):
    expected = json.loads((RELEASED / f"{name}.json").read_text())
    close = {key: pytest.approx(one, rel=1e-5) if isinstance(one, float) else one for key, one in expected.items()}
    assert figures_of(causal.report(RELEASED / f"{name}.causal")) == close
