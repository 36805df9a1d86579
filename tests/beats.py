"""Small recordings whose events are known."""

import numpy as np

RATE = 32_000
BAR = ["kick", "hat", "snare", "hat", "kick hat", "hat", "snare", "kick"]


def drum(name, rng):
    time = np.arange(RATE // 5) / RATE
    noise = rng.normal(size=len(time))
    if name == "kick":
        return np.sin(2 * np.pi * (55 * time + 1 - np.exp(-40 * time))) * np.exp(-30 * time) / 2
    if name == "snare":
        wires = np.convolve(noise, np.hanning(12), "same") / 14
        return (wires + np.sin(2 * np.pi * 210 * time) / 4) * np.exp(-35 * time)
    return np.diff(noise, 4, prepend=np.zeros(4)) * np.exp(-70 * time) / 100


def call(name, rng):
    time = np.arange(int(RATE * rng.uniform(0.7, 1.1))) / RATE
    hertz = {"owl": 500 - 80 * time, "wren": 4500 + 500 * np.sin(70 * time), "car": 1500 + 0 * time}
    swell = np.minimum(1, np.minimum(time, time[::-1]) / 0.15)
    return np.sin(2 * np.pi * np.cumsum(hertz[name]) * rng.normal(1, 0.02) / RATE) * swell**2 / 10


def played(steps, sound=drum, gap=0.25, hiss=1e-4, seed=0):
    """Samples, and (start, end, label) for each name in each step."""
    rng = np.random.default_rng(seed)
    samples, events = hiss * rng.normal(size=int((gap * len(steps) + 1) * RATE)), []
    for number, step in enumerate(steps):
        start = 0.2 + number * gap
        for name in step.split():
            heard = sound(name, rng) * rng.uniform(0.7, 1)
            samples[round(start * RATE) :][: len(heard)] += heard
            events.append((start, start + (len(heard) / RATE if sound is call else 0), name))
    return samples.astype(np.float32), events


def birds(rounds, seed=0):
    return played(["owl", "wren", "car"] * rounds, call, 1.7, 3e-3, seed)


def assert_found(events, truth, within=0.02):
    found = sorted((event.label, event.start) for event in events)
    expected = sorted((label, start) for start, _, label in truth)
    assert [label for label, _ in found] == [label for label, _ in expected]
    np.testing.assert_allclose([t for _, t in found], [t for _, t in expected], atol=within)
