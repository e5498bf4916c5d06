"""Time two rivals in one test, so that their ratio can be asserted."""

import time


def best_time(function, budget=1.5, *, warm_up=True):
    """The shortest of up to 20 runs, which take about `budget` seconds in all."""
    if warm_up:
        function()
    times = []
    while not times or (sum(times) < budget and len(times) < 20):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def report(title, ours, theirs):
    print(
        f"\n{title}: {ours * 1000:,.1f} ms against {theirs * 1000:,.0f} ms, {theirs / ours:,.1f}x"
    )
    return theirs / ours
