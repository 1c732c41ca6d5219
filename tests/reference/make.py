"""Writes the values that other libraries give, for the tests to compare with.

Run it with iisignature and scikit-learn installed: python tests/reference/make.py
"""

import json
from pathlib import Path

import iisignature
import numpy as np
from sklearn.linear_model import ElasticNet, LinearRegression

random = np.random.default_rng(0)


def signatures(channels, depth):
    path = random.normal(size=(7, channels)).round(2)
    prepared = iisignature.prepare(channels, depth, "DX")
    cotangent = random.normal(size=iisignature.siglength(channels, depth)).round(2)
    return {
        "channels": channels,
        "depth": depth,
        "path": path,
        "signature": iisignature.sig(path, depth),
        "brackets": iisignature.logsig(path, prepared, "D"),
        "expanded": iisignature.logsig(path, prepared, "X"),
        "cotangent": cotangent,
        "gradient": iisignature.sigbackprop(cotangent, path, depth),
    }


def regression():
    x = (random.normal(size=(30, 6)) + random.normal(size=(30, 1))).round(2)
    y = (x[:, 0] - 2 * x[:, 3] + random.normal(size=30)).round(2)
    weights = random.uniform(0.1, 3, size=30).round(2)
    fits = {
        "weighted": LinearRegression().fit(x, y, weights),
        "wide": LinearRegression().fit(x[:4], y[:4]),
        "lasso": ElasticNet(0.2, l1_ratio=1, tol=1e-14).fit(x, y),
        "elastic_net": ElasticNet(0.2, l1_ratio=0.5, tol=1e-14).fit(x, y),
    }
    found = {name: np.append(fit.coef_, fit.intercept_) for name, fit in fits.items()}
    return {"x": x, "y": y, "weights": weights, **found}


values = {
    "iisignature": [signatures(2, 6), signatures(3, 4), signatures(4, 3)],
    "scikit-learn": regression(),
}
text = json.dumps(values, default=lambda array: array.ravel().tolist())
Path(__file__).with_name("values.json").write_text(text + "\n")
