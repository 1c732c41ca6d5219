"""Objects pickled with a release open, and give what they gave then."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

FOLDER = Path(__file__).parents[3] / "tests/released"
EXPECTED = np.load(FOLDER / "objects.npz")
PATHS = EXPECTED["paths"]
ROWS = PATHS[:, :4, 0]

RESULTS = {
    "Model": lambda model: model.predict(PATHS),
    "SignatureRegressor": lambda model: model.predict(PATHS),
    "SignatureClassifier": lambda model: model.decision_function(PATHS),
    "SignatureFeatures": lambda features: features.transform(PATHS),
    "LeastSquares": lambda fit: fit.predict(ROWS),
    "RidgeCV": lambda fit: fit.predict(ROWS),
    "ElasticNetCV": lambda fit: fit.predict(ROWS),
    "StreamingLeastSquares": lambda state: state.solve().predict(ROWS),
    "Sde": lambda sde: sde.simulate(0.25, 50, 5, seed=1, scheme="milstein").terminal,
    "Experiment": lambda experiment: experiment.run().fits["signature-4"].mse,
}


@pytest.fixture(scope="module")
def objects():
    return pickle.loads((FOLDER / "objects.pickle").read_bytes())


def test_every_stored_object_is_checked(objects):
    assert set(objects) == set(RESULTS)


@pytest.mark.parametrize("name", RESULTS)
def test_a_stored_object_gives_the_same_result(objects, name):
    assert_allclose(RESULTS[name](objects[name]), EXPECTED[name], rtol=1e-8, atol=1e-14)
    again = pickle.loads(pickle.dumps(objects[name]))
    assert_allclose(RESULTS[name](again), EXPECTED[name], rtol=1e-8, atol=1e-14)
