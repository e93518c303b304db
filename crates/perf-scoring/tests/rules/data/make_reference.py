"""Reference values of scoring rules, computed from their definitions with mpmath.

README.md describes the records and the method.
"""

import argparse
import json
import math
import random
from functools import lru_cache
from pathlib import Path

from mpmath import mp, mpf

mp.dps = 50
INF = mp.inf
CONVERGED = mpf(10) ** -20
LOG_NEGLIGIBLE = -110  # exp(-110) is about 2e-48
NODES = 20

# ---------------------------------------------------------------- densities


def xlog(a, x):
    """a * log(x), with 0 * log(0) = 0."""
    return mpf(0) if a == 0 else a * mp.log(x)


def log_density(family, P, x):
    """Log of the density (or mass) at x. P holds exact mpf parameters."""
    lg = mp.loggamma
    if family in ("normal", "logistic", "laplace", "student_t"):
        z = (x - P["loc"]) / P["scale"]
        if family == "normal":
            v = -z * z / 2 - mp.log(2 * mp.pi) / 2
        elif family == "logistic":
            v = -abs(z) - 2 * mp.log1p(mp.exp(-abs(z)))
        elif family == "laplace":
            v = -abs(z) - mp.ln2
        else:
            n = P["df"]
            v = (
                lg((n + 1) / 2)
                - lg(n / 2)
                - mp.log(n * mp.pi) / 2
                - (n + 1) / 2 * mp.log1p(z * z / n)
            )
        return v - mp.log(P["scale"])
    if family == "lognormal":
        if x <= 0:
            return -INF
        return log_density(
            "normal", {"loc": P["meanlog"], "scale": P["sdlog"]}, mp.log(x)
        ) - mp.log(x)
    if family == "exponential":
        return -INF if x < 0 else mp.log(P["rate"]) - P["rate"] * x
    if family == "gamma":
        a, r = P["shape"], P["rate"]
        return -INF if x < 0 else a * mp.log(r) + xlog(a - 1, x) - r * x - lg(a)
    if family == "beta":
        a, b = P["a"], P["b"]
        return (
            -INF
            if not 0 <= x <= 1
            else xlog(a - 1, x) + xlog(b - 1, 1 - x) + lg(a + b) - lg(a) - lg(b)
        )
    if family == "uniform":
        return -mp.log(P["upper"] - P["lower"]) if P["lower"] <= x <= P["upper"] else -INF
    if family == "normal_mixture":
        parts = zip(P["weights"], P["locs"], P["scales"], strict=False)
        return mp.log(mp.fsum(w * mp.npdf(x, m, s) for w, m, s in parts))
    if x < 0 or x != mp.floor(x):
        return -INF
    if family == "poisson":
        return xlog(x, P["mean"]) - P["mean"] - lg(x + 1)
    n, p = P["size"], P["prob"]
    if family == "negative_binomial":
        return lg(x + n) - lg(n) - lg(x + 1) + n * mp.log(p) + xlog(x, 1 - p)
    if family == "binomial":
        return (
            -INF
            if x > n
            else lg(n + 1) - lg(x + 1) - lg(n - x + 1) + xlog(x, p) + xlog(n - x, 1 - p)
        )
    raise ValueError(family)


# ------------------------------------------- CRPS by numerical integration


@lru_cache(None)
def gauss_rule():
    """Gauss-Legendre nodes and weights on [-1, 1], and the matrices that take
    values at the nodes to integrals from -1 to each node and from it to 1."""
    with mp.workdps(90):
        xs = [
            mp.findroot(
                lambda t: mp.legendre(NODES, t),
                -mp.cos(mp.pi * (i + 0.75) / (NODES + 0.5)),
                solver="newton",
                df=lambda t: (
                    NODES * (t * mp.legendre(NODES, t) - mp.legendre(NODES - 1, t)) / (t * t - 1)
                ),
            )
            for i in range(NODES)
        ]
        inv = mp.matrix([[x**k for k in range(NODES)] for x in xs]) ** -1
        rows = (
            mp.matrix(
                [
                    [(x ** (k + 1) - (-1) ** (k + 1)) / (k + 1) for k in range(NODES)]
                    for x in xs + [mpf(1)]
                ]
            )
            * inv
        )
        *left, ws = rows.tolist()
        return xs, ws, left, [[w - v for w, v in zip(ws, row, strict=False)] for row in left]


def chart(family, P):
    """A change of variable x = x(t) under which the density is smooth.

    Returns x(t), dx/dt, the inverse t(x), and (centre, width) of each bump."""
    if family in ("normal", "logistic", "laplace"):
        m, s = P["loc"], P["scale"]
        return (lambda t: m + s * t), (lambda t: s), (lambda x: (x - m) / s), [(0, 1)]
    if family == "student_t":
        m, s = P["loc"], P["scale"]
        return (
            (lambda t: m + s * mp.sinh(t)),
            (lambda t: s * mp.cosh(t)),
            (lambda x: mp.asinh((x - m) / s)),
            [(0, 0.5)],
        )
    if family == "normal_mixture":
        return (
            (lambda t: t),
            (lambda t: 1),
            (lambda x: x),
            list(zip(P["locs"], P["scales"], strict=False)),
        )
    if family == "uniform":
        return (lambda t: t), (lambda t: 1), (lambda x: x), []
    if family == "beta":
        a, b = P["a"], P["b"]

        def inverse(x):
            return -INF if x <= 0 else INF if x >= 1 else mp.log(x / (1 - x))

        return (
            mp.sigmoid,
            (lambda t: mp.sigmoid(t) * mp.sigmoid(-t)),
            inverse,
            [(mp.log(a / b), min(0.5, mp.sqrt(1 / a + 1 / b)))],
        )
    if family == "lognormal":
        bump = (P["meanlog"], P["sdlog"])
    else:
        a = max(P.get("shape", mpf(1)), 1)
        bump = (mp.log(a / P["rate"]), min(0.5, 1 / mp.sqrt(a)))
    return mp.exp, mp.exp, (lambda x: mp.log(x) if x > 0 else -INF), [bump]


def crps_continuous(family, P, y):
    """The integral of (F(x) - [x >= y])^2, where F is itself obtained by
    integrating the density. Panels are halved until the result settles."""
    x_of, jac, t_of, bumps = chart(family, P)

    def density(t):
        if family == "beta" and t > 0:  # reflect, so that 1 - x keeps its digits
            return mp.exp(log_density(family, {"a": P["b"], "b": P["a"]}, x_of(-t))) * jac(t)
        return mp.exp(log_density(family, P, x_of(t))) * jac(t)

    cuts = {P["lower"], P["upper"]} if family == "uniform" else set()
    for centre, width in bumps:
        cuts.add(mpf(centre))
        for side in (-1, 1):
            t, step = mpf(centre), mpf(width)
            while True:
                t += side * step
                step *= 1.4
                cuts.add(t)
                if family == "normal_mixture":
                    if abs(t - centre) > 15 * width:
                        break
                    continue
                g = mp.log(density(t) * step)
                if max(g, 2 * g + mp.log(jac(t) / jac(mpf(centre)))) < LOG_NEGLIGIBLE:
                    break
    ty = t_of(y)
    if min(cuts) < ty < max(cuts):
        cuts.add(ty)
    cuts = sorted(cuts)
    outside = max(x_of(cuts[0]) - y, 0) + max(y - x_of(cuts[-1]), 0)
    xs, ws, left, right = gauss_rule()
    previous = None
    for _ in range(7):
        panels = []
        for a, b in zip(cuts, cuts[1:], strict=False):
            h = (b - a) / 2
            ts = [a + h * (1 + x) for x in xs]
            fs = [h * density(t) for t in ts]
            panels.append(
                (b, fs, [h * w * jac(t) for w, t in zip(ws, ts, strict=False)], mp.fdot(ws, fs))
            )
        total, mass = outside, 0
        for matrix, group in (
            (left, [p for p in panels if p[0] <= ty]),
            (right, [p for p in reversed(panels) if p[0] > ty]),
        ):
            tail = 0  # F below the observation, 1 - F above it
            for _, fs, dx, panel_mass in group:
                total += mp.fdot(dx, [(tail + mp.fdot(row, fs)) ** 2 for row in matrix])
                tail += panel_mass
            mass += tail
        if (
            previous is not None
            and abs(total - previous) <= CONVERGED * total
            and abs(mass - 1) <= CONVERGED
        ):
            return total
        previous = total
        cuts = sorted(cuts + [(a + b) / 2 for a, b in zip(cuts, cuts[1:], strict=False)])
    raise ArithmeticError(f"no convergence: {family} {P} {y}")


def crps_atoms(points, masses, y):
    """The same integral for a step function; points are sorted."""
    total = max(points[0] - y, 0) + max(y - points[-1], 0)
    above = [mpf(0)] * len(points)
    for i in range(len(points) - 2, -1, -1):
        above[i] = above[i + 1] + masses[i + 1]
    below = 0
    for a, b, m, s in zip(points, points[1:], masses, above, strict=False):
        below += m
        cut = min(max(y, a), b)
        total += below * below * (cut - a) + s * s * (b - cut)
    return total


def crps_count(family, P, y):
    if family == "poisson":
        mean, ratio = P["mean"], lambda k: P["mean"] / (k + 1)
    else:
        n, p = P["size"], P["prob"]
        if family == "binomial":
            if p in (0, 1):
                return abs(y - n * p)
            mean, ratio = n * p, lambda k: (n - k) * p / ((k + 1) * (1 - p))
        else:
            mean, ratio = n * (1 - p) / p, lambda k: (k + n) * (1 - p) / (k + 1)
    lo = hi = int(mp.nint(mean))
    first = mp.exp(log_density(family, P, mpf(lo)))
    small = mpf(10) ** -32 * min(1, mean)
    down, up = [first], [first]
    while lo > 0 and down[-1] > small:
        lo -= 1
        down.append(down[-1] / ratio(lo))
    while up[-1] > small:
        up.append(up[-1] * ratio(hi))
        hi += 1
    masses = down[:0:-1] + up
    assert abs(mp.fsum(masses) - 1) < CONVERGED, (family, P)
    return crps_atoms(range(lo, hi + 1), masses, y)


# -------------------------------------------------------------- the scores

COUNTS = ("poisson", "negative_binomial", "binomial")


def exact(v):
    if isinstance(v, dict):
        return {k: exact(x) for k, x in v.items()}
    return [exact(x) for x in v] if isinstance(v, list) else mpf(v)


def pinball(q, level, y):
    return level * (y - q) if y >= q else (1 - level) * (q - y)


def reference(score, family, params, obs):
    """Returns (loss, absolute tolerance)."""
    P, y = exact(params), exact(obs)
    if family in ("bernoulli", "categorical"):
        with mp.workdps(700):
            p = [1 - P["p"], P["p"]] if family == "bernoulli" else P["probs"]
            if score == "brier":
                v = mp.fsum((q - (k == obs)) ** 2 for k, q in enumerate(p))
                return (v / 2 if family == "bernoulli" else v), 0
            if score == "log":
                return -mp.log(p[obs]), 0
            if score == "spherical":
                return 1 - p[obs] / mp.norm(p), 1e-15
            return mp.fsum((mp.fsum(p[: k + 1]) - (obs <= k)) ** 2 for k in range(len(p) - 1)), 0
    if score == "pinball":
        return pinball(P["value"], P["level"], y), 0
    if score == "interval":
        lo, hi = P["lower"], P["upper"]
        return hi - lo + 2 / P["alpha"] * (max(lo - y, 0) + max(y - hi, 0)), 0
    if score == "wis":
        return 2 * mp.fsum(
            pinball(q, t, y) for q, t in zip(P["values"], P["levels"], strict=False)
        ) / len(P["levels"]), 0
    if family == "moments":
        return ((y - P["mean"]) / P["sd"]) ** 2 + 2 * mp.log(P["sd"]), 1e-13
    if family in ("ensemble", "mv_ensemble"):
        X, m = P["members"], len(P["members"])
        if score == "crps":
            w = P.get("weights", [mpf(1)] * m)
            order, total = sorted(range(m), key=X.__getitem__), mp.fsum(w)
            return crps_atoms([X[i] for i in order], [w[i] / total for i in order], y), 0
        if family == "ensemble":
            X, y = [[x] for x in X], [y]
        d = len(y)
        if score == "dawid_sebastiani":
            mean = [mp.fsum(x[j] for x in X) / m for j in range(d)]
            C = mp.matrix([[a - b for a, b in zip(x, mean, strict=False)] for x in X])
            C = C.T * C / (m - P["ddof"])
            unit = C[0, 0]
            r = mp.matrix([a - b for a, b in zip(y, mean, strict=False)])
            return mp.fdot(r, mp.lu_solve(C / unit, r)) / unit + mp.log(
                mp.det(C / unit)
            ) + d * mp.log(unit), 1e-12
        if score == "variogram":
            pairs = [
                (abs(y[i] - y[j]) ** P["p"], mp.fsum(abs(x[i] - x[j]) ** P["p"] for x in X) / m)
                for i in range(d)
                for j in range(d)
            ]
            return mp.fsum((a - b) ** 2 for a, b in pairs), 1e-14 * mp.fsum(
                a * a + b * b for a, b in pairs
            )

        def dist(u, v):
            return mp.sqrt(mp.fsum((a - b) ** 2 for a, b in zip(u, v, strict=False)))

        error = mp.fsum(dist(x, y) for x in X) / m
        spread = mp.fsum(dist(X[i], X[j]) for i in range(m) for j in range(i))
        if not score.endswith("_fair"):
            return error - spread / (m * m), 0
        return mp.chop(error - spread / (m * (m - 1)), error * mpf(10) ** -40), 1e-14 * error
    if score == "log":
        return -log_density(family, P, y), 1e-13
    return (crps_count if family in COUNTS else crps_continuous)(family, P, y), 0


# --------------------------------------------------------------- the cases


def cases(seed):
    """Yields (score, family, params, obs, tag)."""
    R = random.Random(seed)

    def short(x):
        return float(f"{x:.6g}")

    def U(a, b):
        return short(R.uniform(a, b))

    def L(a, b):
        return short(math.exp(R.uniform(math.log(a), math.log(b))))

    def J(x):
        return short(x * R.uniform(0.8, 1.25))  # jitter, so that seeds differ

    def N():
        return short(R.gauss(0, 1))

    def simplex(k):  # dyadic, so the sum is exactly 1
        edges = [0] + sorted(R.sample(range(1, 2**20), k - 1)) + [2**20]
        return [(b - a) / 2**20 for a, b in zip(edges, edges[1:], strict=False)]

    rows = [(U(0.01, 0.99), y, "ordinary") for y in (0, 1, 0, 1)]
    rows += [(p, y, "boundary") for p in (0.0, 1.0) for y in (0, 1)]
    rows += [
        (J(1e-10), 0, "far_tail"),
        (J(1e-10), 1, "far_tail"),
        (J(1e-20), 0, "far_tail"),
        (J(1e-300), 1, "far_tail"),
        (1 - J(1e-13), 0, "far_tail"),
        (1 - J(1e-13), 1, "far_tail"),
    ]
    for p, y, tag in rows:
        for s in ("brier", "log", "spherical", "rps"):
            yield s, "bernoulli", {"p": p}, y, tag
    e = 2.0 ** -R.randint(35, 48)
    rows = [(simplex(k), R.randrange(k), "ordinary") for k in (2, 3, 3, 5, 10, 50)]
    rows += [
        ([0.25] * 4, R.randrange(4), "ties"),
        ([0.0, 1.0, 0.0], 1, "boundary"),
        ([0.0] + simplex(3), 0, "boundary"),
        ([1.0, 0.0, 0.0, 0.0], 3, "boundary"),
        ([e, 1 - 2 * e, e], 1, "far_tail"),
        ([e, 1 - 2 * e, e], 2, "far_tail"),
        ([J(1e-300)] + simplex(2), 0, "far_tail"),
    ]
    for p, y, tag in rows:
        for s in ("brier", "log", "spherical", "rps"):
            yield s, "categorical", {"probs": p}, y, tag

    rows = []

    def add(family, names):
        return lambda tag, y, *v: rows.append(
            (family, dict(zip(names.split(), v, strict=False)), float(y), tag)
        )

    for family in ("normal", "logistic", "laplace", "student_t"):
        put = add(family, "loc scale df" if family == "student_t" else "loc scale")

        def df():
            return L(2, 30)

        for _ in range(4):
            m, s = U(-10, 10), L(0.1, 10)
            put("ordinary", short(m + 1.5 * s * N()), m, s, df())
        m = U(-10, 10)
        put("ties", m, m, L(0.1, 10), df())
        for z in (9, -45, 1000, -1000, -1e9):
            put("far_tail", J(z), 0.0, J(1), df())
        for s, tag in ((1e-12, "tiny_scale"), (1e-200, "tiny_scale"), (1e200, "huge_scale")):
            put(tag, short(s * N()), 0.0, J(s), df())
        put("tiny_scale", J(1), 0.0, J(1e-100), df())
        put("large_offset", 1e12 + N(), 1e12, J(1), df())
    put = add("student_t", "loc scale df")
    for df in (1 + J(1e-3), 1 + J(1e-7), J(500), J(1e6), J(1e12)):
        put("extreme_shape", N(), 0.0, 1.0, df)
    for df in (1.0, U(0.7, 0.9)):
        put("infinite_mean", N(), 0.0, 1.0, df)

    put = add("lognormal", "meanlog sdlog")
    for _ in range(4):
        m, s = U(-2, 5), L(0.1, 2)
        put("ordinary", short(math.exp(m + s * N())), m, s)
    put("boundary", 0, N(), J(1))
    put("outside_support", J(-2), N(), J(1))
    put("far_tail", J(1e25), 0.0, J(1))
    put("far_tail", J(1e-25), 0.0, J(1))
    put("tiny_scale", 1 + 1e-5 * N(), 0.0, J(1e-5))
    for m, tag in ((U(-320, -280), "tiny_scale"), (U(280, 320), "huge_scale")):
        put(tag, short(math.exp(m + N())), m, J(1))
    for s in (5, 14, 40):
        put("extreme_shape", J(2), 0.0, J(s))

    put = add("exponential", "rate")
    for _ in range(4):
        r = L(0.05, 20)
        put("ordinary", short(R.expovariate(r)), r)
    put("boundary", 0, J(2))
    put("outside_support", J(-3), J(2))
    put("far_tail", J(2000), J(1))
    put("far_tail", J(1e-30), J(3))
    put("tiny_scale", J(1e-200), J(1e200))
    put("huge_scale", J(1e200), J(1e-200))

    put = add("gamma", "shape rate")
    for _ in range(5):
        a, r = L(0.3, 40), L(0.1, 10)
        put("ordinary", short(R.gammavariate(a, 1 / r)), a, r)
    for a in (J(0.5), 1.0, J(3)):
        put("boundary", 0, a, J(2))
    put("outside_support", J(-1), J(2), J(1))
    put("far_tail", J(2000), J(2), J(1))
    put("far_tail", J(1e-100), J(6), J(1))
    put("tiny_scale", J(1e-150), J(3), J(1e150))
    put("huge_scale", J(1e150), J(3), J(1e-150))
    for a in (J(250), J(1e4), J(1e6), J(1e8)):
        put("extreme_shape", a + math.sqrt(a) * N(), a, 1.0)
    put("extreme_shape", J(1e-8), J(1e-3), 1.0)
    put("extreme_shape", J(0.5), J(1e-2), 1.0)

    put = add("beta", "a b")
    for _ in range(5):
        a, b = L(0.5, 20), L(0.5, 20)
        put("ordinary", min(short(R.betavariate(a, b)), 0.999999), a, b)
    put("boundary", 0, J(2), J(3))
    put("boundary", 1, J(2), 1.0)
    put("boundary", 0, J(0.5), J(0.5))
    put("outside_support", J(-0.5), J(2), J(3))
    put("outside_support", J(1.5), J(2), J(3))
    put("far_tail", J(1e-100), J(6), J(3))
    put("far_tail", 1 - J(1e-13), J(3), J(40))
    put("extreme_shape", U(0.1, 0.9), J(0.01), J(0.02))
    for a, b in ((J(800), J(800)), (J(1e5), J(3e5)), (J(2), J(1e6))):
        put("extreme_shape", a / (a + b) + U(-1, 2) * math.sqrt(a * b / (a + b) ** 3), a, b)

    put = add("uniform", "lower upper")
    for _ in range(3):
        put("ordinary", U(-1, 1), U(-9, -1), U(1, 9))
    a, b = U(-5, 0), U(1, 5)
    put("boundary", a, a, b)
    put("boundary", b, a, b)
    put("outside_support", J(-20), a, b)
    put("outside_support", J(1e12), a, b)
    put("tiny_scale", J(1e-200), 0.0, J(3e-200))
    put("huge_scale", J(1e200), J(-1e200), J(3e200))
    put("large_offset", 1e12 + U(0, 1), 1e12, 1e12 + U(1, 2))

    put = add("normal_mixture", "weights locs scales")
    for k in (1, 2, 2, 3, 5):
        put(
            "ordinary",
            U(-4, 4),
            simplex(k),
            [U(-4, 4) for _ in range(k)],
            [L(0.3, 3) for _ in range(k)],
        )
    m, s = N(), J(1)
    put("ties", m, simplex(2), [m, m], [s, s])
    put("boundary", N(), [0.0, 1.0], [J(50), N()], [J(1), J(1)])
    put("far_tail", J(100), simplex(2), [-1.0, 1.0], [J(1), J(0.5)])
    put("far_tail", N(), simplex(2), [J(-1e4), J(1e4)], [J(1), J(1)])
    put("extreme_shape", 1e-6 * N(), simplex(2), [0.0, N()], [J(1e-6), J(1e3)])
    put("tiny_scale", J(1e-170), simplex(2), [0.0, J(2e-170)], [J(1e-170), J(1e-170)])
    put("huge_scale", J(1e170), simplex(2), [0.0, J(2e170)], [J(1e170), J(1e170)])
    put("large_offset", 1e12 + N(), simplex(2), [1e12 - 1, 1e12 + 1], [J(1), J(1)])

    def near(mean, var):
        return max(0, round(mean + math.sqrt(var) * N()))

    put = add("poisson", "mean")
    for _ in range(4):
        m = L(0.3, 60)
        put("ordinary", near(m, m), m)
    for m in (J(500), J(1e4), J(1e6)):
        put("large_count", near(m, m), m)
    put("boundary", 0, J(3))
    put("boundary", 0, 0.0)
    put("boundary", R.randint(1, 9), 0.0)
    put("tiny_scale", 0, J(1e-9))
    put("tiny_scale", 1, J(1e-9))
    put("far_tail", round(J(400)), J(3))
    put("far_tail", 0, J(2000))
    put("outside_support", -R.randint(1, 5), J(3))
    put("outside_support", U(2.1, 2.9), J(3))

    put = add("negative_binomial", "size prob")
    shapes = [("ordinary", L(0.5, 30), U(0.15, 0.9)) for _ in range(4)]
    shapes += [
        ("ordinary", R.randint(0, 7) + 0.5, 0.2),
        ("ordinary", 1.0, U(0.1, 0.9)),
        ("large_count", J(10), J(0.002)),
        ("large_count", J(2000), U(0.3, 0.7)),
        ("extreme_shape", J(400), U(0.85, 0.92)),
        ("extreme_shape", J(1e7), 1 - J(1e-6)),
        ("extreme_shape", J(0.01), J(0.01)),
    ]
    for tag, n, p in shapes:
        put(tag, near(n * (1 - p) / p, n * (1 - p) / p**2), n, p)
    put("boundary", 0, J(3), U(0.2, 0.8))
    put("boundary", 0, J(3), 1.0)
    put("boundary", R.randint(1, 9), J(3), 1.0)
    put("far_tail", round(J(5000)), J(3), U(0.3, 0.7))
    put("outside_support", -R.randint(1, 5), J(3), U(0.2, 0.8))
    put("outside_support", U(2.1, 2.9), J(3), U(0.2, 0.8))

    put = add("binomial", "size prob")
    for tag, n in (
        [("ordinary", R.randint(2, 60)) for _ in range(4)]
        + [("ordinary", 1)]
        + [("large_count", round(J(n))) for n in (300, 3000, 1e5)]
    ):
        p = U(0.05, 0.95)
        put(tag, min(n, near(n * p, n * p * (1 - p))), n, p)
    n = R.randint(5, 30)
    put("boundary", 0, n, 0.0)
    put("boundary", n, n, 1.0)
    put("boundary", 2, n, 1.0)
    put("boundary", n, n, U(0.3, 0.9))
    put("tiny_scale", 0, n, J(1e-10))
    put("far_tail", 150, 150, J(1e-3))
    put("outside_support", n + 3, n, U(0.2, 0.8))
    put("outside_support", U(2.1, 2.9), n, U(0.2, 0.8))
    for family, p, y, tag in rows:
        yield "crps", family, p, y, tag
        yield "log", family, p, y, tag

    def draw(m, s=1.0, o=0.0):
        return [o + short(s * N()) for _ in range(m)]

    def ints(m):
        return [float(R.randint(0, 3)) for _ in range(m)]

    v, x = N(), draw(7)
    rows = [(draw(m), N(), "ordinary") for m in (2, 3, 5, 20, 51, 200)]
    rows += [
        (draw(1), N(), "boundary"),
        (x, x[3], "ties"),
        (x, min(x), "ties"),
        (x, max(x), "ties"),
        (ints(15) + [0.0, 1.0], 1.0, "ties"),
        ([0.0] * 18 + [J(4), J(9)], 0.0, "ties"),
        ([v] * 5, v, "ties"),
        ([v] * 5, N(), "ties"),
        (draw(10), J(1e9), "far_tail"),
        (draw(9) + [J(1e12)], N(), "far_tail"),
        (draw(10, 1e-200), J(1e-200), "tiny_scale"),
        (draw(10, 1e200), J(1e200), "huge_scale"),
        (draw(30, 1, 1e12), 1e12 + N(), "large_offset"),
    ]
    for x, y, tag in rows:
        yield "crps", "ensemble", {"members": x}, y, tag
        if len(x) > 1:
            yield "crps_fair", "ensemble", {"members": x}, y, tag
        if len(set(x)) > 1:
            yield "dawid_sebastiani", "ensemble", {"members": x, "ddof": R.randint(0, 1)}, y, tag
    for x, w, tag in (
        (draw(4), simplex(4), "ordinary"),
        (draw(12), [L(0.1, 9) for _ in range(12)], "ordinary"),
        (ints(8), simplex(8), "ties"),
        (draw(4), [0.0] + simplex(2) + [0.0], "boundary"),
    ):
        yield "crps", "ensemble", {"members": x, "weights": w}, N(), tag

    def cloud(m, d, s=1.0, o=0.0):
        return ([draw(d, s, o) for _ in range(m)], draw(d, s, o))

    x, v = cloud(6, 3)
    rows = [(*cloud(m, d), "ordinary") for m, d in ((2, 2), (5, 2), (10, 3), (25, 8), (7, 17))]
    rows += [
        (*cloud(1, 3), "boundary"),
        (*cloud(8, 1), "boundary"),
        (x, x[2], "ties"),
        ([v] * 4, v, "ties"),
        ([v] * 4, draw(3), "ties"),
        ([ints(3) for _ in range(12)], ints(3), "ties"),
        (x, draw(3, 1e9), "far_tail"),
        (*cloud(6, 3, 1e-170), "tiny_scale"),
        (*cloud(6, 3, 1e170), "huge_scale"),
        (*cloud(10, 4, 1, 1e9), "large_offset"),
    ]
    for x, y, tag in rows:
        yield "energy", "mv_ensemble", {"members": x}, y, tag
        if len(x) > 1:
            yield "energy_fair", "mv_ensemble", {"members": x}, y, tag
        for p in (0.5,) if tag.endswith("scale") else (0.5, R.choice((1.0, 2.0, U(0.2, 1.8)))):
            yield "variogram", "mv_ensemble", {"members": x, "p": p}, y, tag
    for m, d, s, o, tag in (
        (8, 2, 1, 0, "ordinary"),
        (20, 4, 1, 0, "ordinary"),
        (12, 3, 1, 1e6, "large_offset"),
        (20, 6, 1e-40, 0, "tiny_scale"),
        (20, 6, 1e40, 0, "huge_scale"),
    ):
        x, y = cloud(m, d, s, o)
        yield "dawid_sebastiani", "mv_ensemble", {"members": x, "ddof": 1}, y, tag

    v = N()
    for q, t, y, tag in [(N(), U(0.01, 0.99), N(), "ordinary") for _ in range(5)] + [
        (v, U(0.1, 0.9), v, "ties"),
        (v, 0.0, v - J(1), "boundary"),
        (v, 1.0, v - J(1), "boundary"),
        (v, J(1e-12), v + J(1), "far_tail"),
        (v, 1 - J(1e-12), v - J(1), "far_tail"),
        (J(1e-200), U(0.1, 0.9), J(3e-200), "tiny_scale"),
        (J(3e200), U(0.1, 0.9), J(1e200), "huge_scale"),
        (1e12 + N(), U(0.1, 0.9), 1e12 + N(), "large_offset"),
    ]:
        yield "pinball", "quantile", {"value": q, "level": t}, y, tag
    a, b = U(-3, -1), U(1, 3)
    for lo, hi, alpha, y, tag in [
        (U(-3, -1), U(1, 3), U(0.02, 0.9), J(z), "ordinary") for z in (-5, -0.5, 0.5, 5)
    ] + [
        (a, b, 0.1, a, "ties"),
        (a, b, 0.1, b, "ties"),
        (a, a, 0.5, a, "ties"),
        (a, a, 0.5, b, "ties"),
        (a, b, J(1e-12), J(9), "far_tail"),
        (J(-1e-200), J(1e-200), 0.2, J(5e-200), "tiny_scale"),
        (J(-1e200), J(1e200), 0.2, J(-5e200), "huge_scale"),
        (1e12 + a, 1e12 + b, 0.05, 1e12 + J(6), "large_offset"),
    ]:
        yield "interval", "interval", {"lower": lo, "upper": hi, "alpha": alpha}, y, tag
    hub = [0.01, 0.025] + [round(0.05 * k, 2) for k in range(1, 20)] + [0.975, 0.99]
    five, x = [0.05, 0.25, 0.5, 0.75, 0.95], sorted(draw(5))
    for t, q, y, tag in [
        (t, sorted(draw(len(t), 3, 10)), U(2, 18), "ordinary")
        for t in (hub, hub, hub, five, five, [0.1, 0.5, 0.9])
    ] + [
        ([0.5], draw(1), N(), "boundary"),
        (five, x, x[2], "ties"),
        (five, x, x[0], "ties"),
        (hub, sorted(ints(23)), 1.0, "ties"),
        (five, [v] * 5, v, "ties"),
        (five, x, J(1e9), "far_tail"),
        (five, x[::-1], N(), "crossing"),
        ([0.1, 0.3, 0.5, 0.95], x[:4], N(), "asymmetric"),
        (five, sorted(draw(5, 1e-200)), J(1e-200), "tiny_scale"),
        (five, sorted(draw(5, 1e200)), J(1e200), "huge_scale"),
        (hub, sorted(draw(23, 1, 1e12)), 1e12 + N(), "large_offset"),
    ]:
        yield "wis", "quantiles", {"levels": t, "values": q}, y, tag
    for m, s, y, tag in [(N(), L(0.1, 10), N(), "ordinary") for _ in range(4)] + [
        (v, J(2), v, "ties"),
        (0.0, J(1), J(1e9), "far_tail"),
        (0.0, J(1e-200), J(1e-200), "tiny_scale"),
        (0.0, J(1e200), J(1e200), "huge_scale"),
        (1e12, J(1), 1e12 + N(), "large_offset"),
    ]:
        yield "dawid_sebastiani", "moments", {"mean": m, "sd": s}, y, tag


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    seed = parser.parse_args().seed
    lines = []
    for i, (score, family, params, obs, tag) in enumerate(cases(seed)):
        value, atol = reference(score, family, params, obs)
        loss, atol = float(value) + 0.0, float(f"{float(atol):.2g}")
        assert math.isfinite(loss) or mp.isinf(value), (score, family, params, obs)
        record = {
            "id": f"{seed}-{i}",
            "score": score,
            "family": family,
            "params": params,
            "obs": obs,
            "loss": loss if math.isfinite(loss) else str(loss),
            "atol": atol,
            "tag": tag,
        }
        lines.append(json.dumps(record, allow_nan=False) + "\n")
    Path(__file__).with_name(f"seed-{seed}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
